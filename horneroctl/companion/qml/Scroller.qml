import QtQuick
import QtQuick.Controls.Basic

ScrollBar {
    id: bar
    minimumSize: 0.06
    padding: 3
    visible: size < 1
    background: null
    contentItem: Rectangle {
        implicitWidth: 5
        radius: 3
        color: bar.pressed || bar.hovered ? Theme.quiet : Theme.edge
    }
}
