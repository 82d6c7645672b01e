import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts

Panel {
    id: card

    required property string json
    readonly property var plan: JSON.parse(json)
    property bool open
    readonly property string standing: plan.state.charAt(0).toUpperCase() + plan.state.slice(1)
    readonly property string progress: `${plan.verified} of ${plan.steps.length} steps verified`
    readonly property color colour: ({
        proposed: Theme.accent, running: Theme.accent, paused: Theme.caution, incomplete: Theme.caution,
        complete: Theme.go
    })[plan.state] ?? Theme.quiet
    signal toggled

    component Line: Plain {
        Layout.fillWidth: true
        font.pixelSize: Theme.small
    }

    AbstractButton {
        id: head
        Layout.fillWidth: true
        focusPolicy: Qt.TabFocus
        Accessible.role: Accessible.Button
        Accessible.name: `${card.plan.objective}: ${card.standing}, ${card.progress}`
        Accessible.description: card.open ? "Hide the steps" : "Show the steps"
        Keys.onReturnPressed: clicked()
        Keys.onEnterPressed: clicked()
        onClicked: card.toggled()

        background: Item {
            FocusRing {
                anchors.margins: -6
                visible: head.visualFocus
            }
        }
        contentItem: GridLayout {
            columns: 3
            columnSpacing: 8
            rowSpacing: 4

            Line {
                Layout.columnSpan: 2
                text: card.plan.objective
                font.pixelSize: Theme.body - 1
                font.weight: Font.DemiBold
                Accessible.ignored: true
            }
            Icon {
                size: 12
                name: "chevron"
                rotation: card.open ? 90 : 0
            }
            Plain {
                Layout.alignment: Qt.AlignTop
                text: card.standing
                color: card.colour
                font.pixelSize: Theme.tiny
                font.weight: Font.DemiBold
                Accessible.ignored: true
            }
            Line {
                text: `${card.progress} · ${card.plan.id}`
                color: Theme.quiet
                font.pixelSize: Theme.tiny
                Accessible.ignored: true
            }
        }
    }
    Line {
        visible: card.open && text !== ""
        text: card.plan.reason
    }
    Repeater {
        model: card.open ? card.plan.steps : []

        PlanStep {
            required property var modelData

            step: modelData
        }
    }
    Repeater {
        model: card.open ? card.plan.nonGoals : []

        Line {
            required property string modelData

            text: `Not a goal: ${modelData}`
            color: Theme.quiet
        }
    }
    Line {
        visible: command.visible
        text: `To ${card.plan.verb} it, paste this into a terminal. It asks you first.`
        color: Theme.quiet
    }
    Fix {
        id: command
        Layout.fillWidth: true
        visible: card.open && card.plan.command !== ""
        problem: ({ fix: card.plan.command, button: "" })
        onVisibleChanged: if (!visible && card.activeFocus) head.forceActiveFocus(Qt.TabFocusReason)
    }
}
