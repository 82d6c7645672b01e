import QtQuick

Press {
    text: "Plans and notes"
    keys: "Ctrl+P"
    glyph: "list"
    tone: "quiet"
    count: plans.state.waiting + notes.state.waiting
    Accessible.name: count ? `${text}, ${count} waiting` : text
}
