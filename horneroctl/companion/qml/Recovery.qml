import QtQuick
import QtQuick.Layouts

// In place of the welcome, while no question can be asked.
Scrolled {
    id: page

    readonly property var health: installation.state
    readonly property var problem: health.problem ?? ({ what: "", fix: "", button: "" })

    // Not the button: this page can appear while a question is being typed.
    function takeFocus() {
        heading.forceActiveFocus();
    }

    widest: 540
    centred: true

    Emblem { Layout.alignment: Qt.AlignHCenter }
    Plain {
        id: heading
        Layout.fillWidth: true
        Layout.topMargin: 8
        horizontalAlignment: Text.AlignHCenter
        text: page.health.disabled ? "The assistant is off" : "The assistant cannot answer yet"
        font.pixelSize: Theme.body + 9
        font.weight: Font.DemiBold
        Accessible.role: Accessible.Heading
    }
    Plain {
        Layout.fillWidth: true
        horizontalAlignment: Text.AlignHCenter
        text: page.problem.what
        color: Theme.quiet
        lineHeight: 1.2
    }
    Fix {
        Layout.fillWidth: true
        Layout.topMargin: 12
        problem: page.problem
    }
    Problem {
        Layout.fillWidth: true
        visible: !!problem
        problem: page.health.failure
    }
    Press {
        Layout.alignment: Qt.AlignHCenter
        text: "Check again"
        tone: "quiet"
        onClicked: installation.check()
    }
}
