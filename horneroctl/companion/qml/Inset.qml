import QtQuick

// Fixed-width text on a sunken ground: a command, a preview, a tool's data.
Rectangle {
    property alias text: words.text
    property alias spare: words.rightPadding

    implicitHeight: words.implicitHeight
    radius: 8
    color: Theme.sunken
    border.color: Theme.line

    Selectable {
        id: words
        width: parent.width
        padding: 11
        fixed: true
    }
}
