import QtQuick

Image {
    property int size: 84

    source: artwork.state.icon
    sourceSize: Qt.size(size, size)
    Accessible.ignored: true
}
