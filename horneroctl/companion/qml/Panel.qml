import QtQuick
import QtQuick.Layouts

// A raised box round a column.
FocusScope {
    default property alias items: column.data

    Layout.fillWidth: true
    implicitHeight: column.implicitHeight + 28

    Rectangle {
        anchors.fill: parent
        radius: 12
        color: Theme.raised
        border.color: Theme.line
    }
    ColumnLayout {
        id: column
        x: 14
        y: 14
        width: parent.width - 28
        spacing: 10
    }
}
