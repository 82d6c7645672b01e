import QtQuick

FoldedRow {
    glyph: ({ started: "busy", done: "check" })[entry.state] ?? "cross"
    colour: entry.state === "failed" ? Theme.stop : Theme.quiet
    subject: `the data from ${entry.tool}`
    contents: entry.data || (entry.state === "started" ? "Still running." : "It returned no data.")
}
