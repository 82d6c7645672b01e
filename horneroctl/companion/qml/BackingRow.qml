import QtQuick

FoldedRow {
    glyph: "check"
    colour: Theme.go
    subject: `the call that ${entry.summary}`
    contents: entry.data
}
