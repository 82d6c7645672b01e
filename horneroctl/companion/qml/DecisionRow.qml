import QtQuick
import QtQuick.Layouts

Entry {
    id: row

    above: 2
    implicitHeight: line.implicitHeight + 12

    RowLayout {
        id: line
        y: 6
        width: parent.width
        spacing: 8

        Icon {
            size: 13
            name: row.entry.approved ? "check" : "cross"
        }
        Plain {
            text: row.entry.verdict
            font.pixelSize: Theme.small
            font.weight: Font.DemiBold
        }
        Plain {
            Layout.fillWidth: true
            text: row.entry.subject
            elide: Text.ElideRight
            color: Theme.quiet
            font.pixelSize: Theme.small
        }
    }
}
