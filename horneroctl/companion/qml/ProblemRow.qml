import QtQuick

Entry {
    id: row

    implicitHeight: box.implicitHeight

    Problem {
        id: box
        width: parent.width
        problem: row.entry.problem
    }
}
