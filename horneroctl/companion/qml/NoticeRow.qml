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
            name: "alert"
        }
        Plain {
            Layout.fillWidth: true
            text: row.entry.plain
            color: Theme.quiet
            font.pixelSize: Theme.small
        }
    }
}
