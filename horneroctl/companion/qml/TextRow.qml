import QtQuick

Entry {
    id: row

    above: entry.heading ? 18 : entry.marker ? 5 : 12
    implicitHeight: words.implicitHeight

    Rich {
        id: words
        width: parent.width
        html: row.entry.html
        color: row.entry.quoted ? Theme.quiet : Theme.ink
        font.pixelSize: Theme.body + ([0, 6, 3, 1][row.entry.heading] ?? 0)
        font.weight: row.entry.heading ? Font.DemiBold : Font.Normal
    }
}
