import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts

// It shows the stored setting and never flips by itself, so it cannot claim a change that failed.
AbstractButton {
    id: toggle

    property bool on
    property string detail
    signal wanted(bool on)

    Layout.fillWidth: true
    verticalPadding: 2
    focusPolicy: Qt.StrongFocus
    Accessible.role: Accessible.CheckBox
    Accessible.checkable: true
    Accessible.checked: on
    Accessible.description: detail
    Accessible.onToggleAction: clicked()
    Keys.onReturnPressed: clicked()
    onClicked: wanted(!on)

    contentItem: RowLayout {
        spacing: 20

        ColumnLayout {
            spacing: 3

            Plain {
                Layout.fillWidth: true
                text: toggle.text
                font.pixelSize: Theme.body - 1
                font.weight: Font.Medium
                Accessible.ignored: true
            }
            Plain {
                Layout.fillWidth: true
                text: toggle.detail
                color: Theme.quiet
                font.pixelSize: Theme.tiny
                lineHeight: 1.1
                Accessible.ignored: true
            }
        }
        Rectangle {
            implicitWidth: 38
            implicitHeight: 22
            radius: 11
            color: toggle.on ? Theme.accent : Theme.edge

            Rectangle {
                x: toggle.on ? 19 : 3
                y: 3
                width: 16
                height: 16
                radius: 8
                color: "white"

                Behavior on x { NumberAnimation { duration: 110 } }
            }
            FocusRing { visible: toggle.visualFocus }
        }
    }
}
