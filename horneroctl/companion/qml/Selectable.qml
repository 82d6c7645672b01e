import QtQuick

TextEdit {
    property bool fixed: false

    textFormat: TextEdit.PlainText
    readOnly: true
    selectByMouse: true
    activeFocusOnTab: false
    wrapMode: TextEdit.Wrap
    color: Theme.ink
    selectionColor: Theme.accent
    selectedTextColor: Theme.accentInk
    font.family: fixed ? Theme.fixedFont : Qt.application.font.family
    font.pixelSize: fixed ? Theme.small : Theme.body
    Accessible.role: Accessible.StaticText
    Accessible.name: text
}
