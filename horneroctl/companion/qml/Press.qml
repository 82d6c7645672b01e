import QtQuick
import QtQuick.Controls.Basic

// A button. `tone` is primary, normal or quiet. With `bare`, the text is only its accessible name and its tip.
AbstractButton {
    id: button

    property string tone: "normal"
    property string glyph
    property string keys
    property bool bare: false
    property int count: 0
    property bool ringed: visualFocus
    readonly property color ink: tone === "primary" ? Theme.accentInk : tone === "quiet" ? Theme.quiet : Theme.ink

    implicitHeight: Theme.body + (tone === "quiet" ? 15 : 19)
    implicitWidth: bare && !count ? implicitHeight : label.implicitWidth + (tone === "quiet" ? 16 : 30)
    focusPolicy: Qt.TabFocus
    hoverEnabled: true
    opacity: enabled ? 1 : 0.4
    Accessible.role: Accessible.Button
    Accessible.name: text
    Keys.onReturnPressed: event => { if (!event.isAutoRepeat) clicked(); }
    Keys.onEnterPressed: event => { if (!event.isAutoRepeat) clicked(); }

    background: Rectangle {
        radius: 8
        color: button.tone === "primary" ? Theme.accent : button.tone === "quiet" ? "transparent" : Theme.raised
        border.width: button.tone === "normal" ? 1 : 0
        border.color: Theme.edge

        Rectangle {
            anchors.fill: parent
            radius: parent.radius
            color: Theme.hover
            visible: button.hovered || button.down
        }
        FocusRing { visible: button.ringed }
    }

    contentItem: Item {
        Row {
            id: label
            anchors.centerIn: parent
            spacing: 6

            Icon {
                anchors.verticalCenter: parent.verticalCenter
                visible: button.glyph
                name: button.glyph
                colour: button.ink
            }
            Plain {
                visible: !button.bare
                text: button.text
                color: button.ink
                font.pixelSize: Theme.small
                font.weight: Font.Medium
                Accessible.ignored: true
            }
            Rectangle {
                anchors.verticalCenter: parent.verticalCenter
                visible: button.count > 0
                width: Math.max(height, number.implicitWidth + 10)
                height: number.implicitHeight + 2
                radius: height / 2
                color: Theme.wash(Theme.accent, 0.14)

                Plain {
                    id: number
                    anchors.centerIn: parent
                    text: button.count
                    color: Theme.accent
                    font.pixelSize: Theme.tiny
                    font.weight: Font.DemiBold
                    Accessible.ignored: true
                }
            }
        }
    }

    Loader {
        active: button.hovered && (button.bare || button.keys !== "")
        anchors.fill: parent

        sourceComponent: Item {
            ToolTip {
                visible: true
                delay: 600
                contentItem: Plain {
                    text: button.keys ? `${button.text}  (${button.keys})` : button.text
                    color: Theme.page
                    font.pixelSize: Theme.tiny
                }
                background: Rectangle { radius: 6; color: Theme.ink }
            }
        }
    }
}
