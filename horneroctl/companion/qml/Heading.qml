import QtQuick
import QtQuick.Layouts

Plain {
    Layout.fillWidth: true
    Layout.topMargin: 10
    color: Theme.accent
    font.pixelSize: Theme.tiny
    font.weight: Font.DemiBold
    Accessible.role: Accessible.Heading
}
