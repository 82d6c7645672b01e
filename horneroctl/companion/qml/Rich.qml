import QtQuick

// The only place where markup is drawn. `html` comes from the `markdown` package, which escapes all that it is given.
Selectable {
    property string html
    property string align: "left"

    textFormat: TextEdit.RichText
    text: `${Theme.styles}<div align="${align}" style="line-height:${fixed ? 125 : 130}%;white-space:pre-wrap">${html}</div>`
    onLinkActivated: link => Window.window.offerLinks([link])
    onHoveredLinkChanged: Window.window.hoveredLink = hoveredLink
    Accessible.ignored: true

    HoverHandler {
        cursorShape: parent.hoveredLink ? Qt.PointingHandCursor : Qt.IBeamCursor
    }
}
