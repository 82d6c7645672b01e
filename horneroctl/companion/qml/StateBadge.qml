import QtQuick

Row {
    id: badge

    readonly property var health: installation.state
    readonly property bool busy: chat.state.busy
    readonly property bool troubled: !!(health.problem || history.state.problem)
    readonly property string phase: busy || !troubled ? chat.state.phase : health.disabled ? "off" : "broken"
    readonly property var looks: ({
        idle: ["Ready", Theme.quiet], opening: ["Opening", Theme.quiet], starting: ["Starting", Theme.accent],
        thinking: ["Thinking", Theme.accent], acting: ["Using a tool", Theme.accent],
        talking: ["Answering", Theme.accent], listening: ["Waiting for you", Theme.caution],
        stopping: ["Stopping", Theme.quiet], reconnecting: ["Reconnecting", Theme.caution],
        success: ["Done", Theme.go], warning: ["Done, with a warning", Theme.caution], error: ["Failed", Theme.stop],
        off: ["Off", Theme.edge], broken: ["Not ready", Theme.stop]
    })

    spacing: 7
    Accessible.role: Accessible.StatusBar
    Accessible.name: `State: ${looks[phase][0]}`

    Rectangle {
        id: dot
        anchors.verticalCenter: parent.verticalCenter
        width: 8
        height: 8
        radius: 4
        color: badge.looks[badge.phase][1]

        SequentialAnimation on opacity {
            running: ["starting", "thinking", "acting"].includes(badge.phase)
            loops: Animation.Infinite
            onStopped: dot.opacity = 1

            NumberAnimation { to: 0.25; duration: 600 }
            NumberAnimation { to: 1; duration: 600 }
        }
    }
    Plain {
        text: badge.looks[badge.phase][0]
        color: Theme.quiet
        font.pixelSize: Theme.small
        Accessible.ignored: true
    }
}
