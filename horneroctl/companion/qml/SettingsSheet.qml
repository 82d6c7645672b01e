import QtQuick
import QtQuick.Layouts

Sheet {
    id: sheet

    readonly property var health: installation.state

    title: health.working ? "Settings (saving…)" : "Settings"
    onAboutToShow: installation.listCapabilities()

    Problem {
        Layout.fillWidth: true
        visible: !!problem
        problem: sheet.health.failure
    }
    Toggle {
        text: "Assistant"
        detail: "While it is off, nothing of it runs."
        on: !!sheet.health.settings.enabled
        onWanted: on => installation.setEnabled(on)
    }
    Toggle {
        text: "Start on demand"
        detail: "A question starts the gateway, and idleness stops it."
        on: !!sheet.health.settings["gateway.onDemand"]
        onWanted: on => installation.set("gateway.onDemand", String(on))
    }
    RowLayout {
        spacing: 6

        Plain {
            Layout.fillWidth: true
            text: "Theme"
            font.pixelSize: Theme.body - 1
            font.weight: Font.Medium
        }
        Repeater {
            model: ["System", "Light", "Dark"]

            Press {
                required property string modelData
                readonly property bool chosen: Theme.given.choice === modelData.toLowerCase()

                text: modelData
                tone: chosen ? "primary" : "normal"
                Accessible.role: Accessible.RadioButton
                Accessible.checkable: true
                Accessible.checked: chosen
                onClicked: look.choose(modelData.toLowerCase())
            }
        }
    }
    Heading { text: "What the model, and so its provider, may see and do" }
    Repeater {
        model: capabilities.state.all

        Toggle {
            required property var modelData

            text: modelData.name.charAt(0).toUpperCase() + modelData.name.slice(1).replace("-", " ")
            detail: (modelData.name.startsWith("change-") ? "It may propose changes, each for you to approve. " : "")
                + modelData.reveals.charAt(0).toUpperCase() + modelData.reveals.slice(1)
            on: sheet.health.settings[`capabilities.${modelData.name}`] ?? modelData.enabled
            onWanted: on => installation.setCapability(modelData.name, on)
        }
    }
    Heading { text: "Keys" }
    Repeater {
        model: [
            ["Enter, Shift+Enter", "Send; start a new line"],
            ["Esc", "Cancel the answer; deny a card"],
            ["Up", "From an empty question box, step through the answer"],
            ["Enter, Ctrl+C", "On a row: open it; copy it"],
            ["Ctrl+Shift+C", "Copy the last reply"],
            ["Ctrl+N, Ctrl+K", "New conversation; search"],
            ["Ctrl+J", "Follow a run from elsewhere"],
            ["Ctrl+P", "Plans and notes"]
        ]

        RowLayout {
            id: binding

            required property var modelData

            Layout.bottomMargin: -4

            Plain {
                Layout.preferredWidth: Theme.small * 11
                Layout.alignment: Qt.AlignTop
                text: binding.modelData[0]
                font.pixelSize: Theme.small
                font.weight: Font.Medium
            }
            Plain {
                Layout.fillWidth: true
                text: binding.modelData[1]
                color: Theme.quiet
                font.pixelSize: Theme.small
            }
        }
    }
}
