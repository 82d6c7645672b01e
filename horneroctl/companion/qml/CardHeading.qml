import QtQuick
import QtQuick.Layouts

RowLayout {
    id: heading

    required property var card
    property bool asksInWords: false
    property alias text: caption.text
    readonly property string word: asksInWords ? "QUESTION" : !card ? "NO CARD"
        : ({ green: "GO", yellow: "CAUTION" })[card.light] ?? "STOP"
    readonly property color light: ({ GO: Theme.go, CAUTION: Theme.caution, QUESTION: Theme.accent })[word] ?? Theme.stop

    spacing: 10

    Rectangle {
        implicitWidth: badge.implicitWidth + 18
        implicitHeight: badge.implicitHeight + 8
        radius: 6
        color: Theme.wash(heading.light, 0.13)

        Plain {
            id: badge
            anchors.centerIn: parent
            text: heading.word
            color: Theme.dark ? Qt.lighter(heading.light, 1.15) : Qt.darker(heading.light, 1.2)
            font.pixelSize: Theme.tiny
            font.weight: Font.Bold
            font.letterSpacing: 0.6
        }
    }
    Plain {
        id: caption
        Layout.fillWidth: true
        elide: Text.ElideRight
        color: Theme.quiet
        font.pixelSize: Theme.small
    }
    Plain {
        text: heading.card?.code ?? ""
        color: Theme.quiet
        font.family: Theme.fixedFont
        font.pixelSize: Theme.tiny
        Accessible.name: `Card code ${text}`
    }
}
