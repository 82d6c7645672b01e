import QtQuick

// Every label is one of these: a bare Text would guess whether a title or an error is HTML.
Text {
    textFormat: Text.PlainText
    color: Theme.ink
    font.pixelSize: Theme.body
    wrapMode: elide === Text.ElideNone ? Text.Wrap : Text.NoWrap
    Accessible.role: Accessible.StaticText
    Accessible.name: text
}
