import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts

// A column that scrolls when it must, and keeps the focused item in sight.
Flickable {
    id: view

    default property alias items: column.data
    property alias spacing: column.spacing
    property int inset: Theme.gutter
    property int widest: width
    property bool centred: false
    readonly property Item focused: Window.activeFocusItem

    function scrollBy(distance: real) {
        contentY = Math.max(0, Math.min(contentHeight - height, contentY + distance));
    }

    implicitHeight: contentHeight
    contentHeight: column.implicitHeight + 2 * inset
    boundsBehavior: Flickable.StopAtBounds
    clip: true
    ScrollBar.vertical: Scroller {}
    onFocusedChanged: {
        let item = focused;
        while (item && item !== column)
            item = item.parent;
        if (!item)
            return;
        const top = focused.mapToItem(view, 0, 0).y;
        scrollBy(Math.min(top - inset, Math.max(0, top + focused.height + inset - height)));
    }

    ColumnLayout {
        id: column
        width: Math.min(view.widest, view.width - 2 * view.inset)
        x: Math.round((view.width - width) / 2)
        y: view.centred ? Math.max(view.inset, Math.round((view.height - implicitHeight) * 0.46)) : view.inset
        spacing: 12
    }
}
