import QtQuick

Entry {
    id: row

    above: entry.header ? 12 : 0
    implicitHeight: cells.implicitHeight

    Row {
        id: cells

        Repeater {
            model: row.entry.cells.length

            Rich {
                required property int index

                width: Math.floor(row.width * (row.entry.shares[index] ?? 0))
                topPadding: 9
                bottomPadding: 5
                leftPadding: index ? 8 : 0
                rightPadding: 8
                html: row.entry.cells[index] ?? ""
                align: row.entry.aligns[index] ?? "left"
                color: row.entry.header ? Theme.quiet : Theme.ink
                font.pixelSize: row.entry.header ? Theme.small : Theme.body - 1
                font.weight: row.entry.header ? Font.DemiBold : Font.Normal
            }
        }
    }
    Rectangle {
        anchors.bottom: parent.bottom
        width: parent.width
        height: 1
        color: row.entry.header ? Theme.edge : Theme.line
    }
}
