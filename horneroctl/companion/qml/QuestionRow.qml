import QtQuick

Entry {
    id: row

    above: at === 0 ? 22 : 16
    implicitHeight: bubble.height + 8

    Rectangle {
        id: bubble
        anchors.right: parent.right
        width: words.width
        height: words.height
        radius: 16
        color: Theme.tint

        Selectable {
            id: words
            width: Math.min(Math.ceil(implicitWidth), Math.round(row.width * 0.85))
            text: row.entry.text
            padding: 10
            leftPadding: 15
            rightPadding: 15
            Accessible.ignored: true
        }
    }
}
