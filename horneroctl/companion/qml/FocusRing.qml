import QtQuick

Rectangle {
    anchors.fill: parent
    anchors.margins: -3
    radius: (parent.radius ?? 6) + 3
    color: "transparent"
    border.width: 2
    border.color: Theme.accent
}
