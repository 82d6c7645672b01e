import QtQuick

// What every row of the conversation has. `above` is the space that it wants before it.
Item {
    property var entry
    property int at
    property int above: 10
}
