import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts

ApplicationWindow {
    id: root

    readonly property var talk: chat.state
    readonly property var health: installation.state
    readonly property var request: waiting.state.request ?? null
    readonly property bool narrow: width < 760
    readonly property bool blank: !talk.id && !talk.busy
    readonly property bool recovering: blank && !!health.problem
    readonly property bool covered: settings.visible || links.visible || report.visible || review.visible
    readonly property bool seen: active && !covered && !drawerOpen
    // Until its own question has an id, the window cannot tell that run from another's.
    readonly property var elsewhere: talk.busy && !talk.id ? null
        : underway.state.runs.find(run => run.id !== talk.id) ?? null
    property bool drawerOpen: false
    property string hoveredLink

    function offerLinks(addresses) {
        links.links = addresses;
        links.open();
    }
    function toggleRow(at: int) {
        conversation.following = false;
        transcript.toggle(at);
    }
    function settleFocus() {
        if (covered || drawerOpen)
            return;
        if (card.item && !card.item.asksInWords)
            card.item.takeFocus();
        else if (recovering)
            recovery.takeFocus();
        else
            composer.takeFocus();
    }
    function visit(id: string) {
        drawerOpen = false;
        if (id === "" || id !== talk.id)
            chat.open(id);
        settleFocus();
    }
    function search() {
        drawerOpen = narrow;
        sidebar.search();
    }

    title: "Hornero Assistant"
    visible: true
    width: 1040
    height: 740
    minimumWidth: 360
    minimumHeight: 440
    color: Theme.page
    onNarrowChanged: drawerOpen = false
    onSeenChanged: chat.setSeen(seen)
    onRecoveringChanged: Qt.callLater(settleFocus)
    onCoveredChanged: Qt.callLater(settleFocus)
    onDrawerOpenChanged: Qt.callLater(settleFocus)
    onRequestChanged: {
        // A fresh card for each request, so that a second one is never armed by the wait for the first.
        card.active = false;
        if (request) {
            card.setSource("Approval.qml", { request, composer });
            card.active = true;
        }
        settleFocus();
    }
    onActiveChanged: {
        if (active && (health.problem || history.state.problem))
            installation.check();
        if (active && talk.phase === "reconnecting")
            chat.rejoin();
        if (active) {
            plans.catchUp();
            notes.catchUp();
        }
    }
    Component.onCompleted: settleFocus()

    Connections {
        target: instance

        function onSummoned() {
            if (root.visibility === Window.Minimized)
                root.showNormal();
            root.raise();
            root.requestActivate();
            insist.start();
            root.settleFocus();
        }
    }
    Connections {
        target: chat

        function onRefused(question) {
            composer.text = [question, composer.text].filter(Boolean).join("\n");
        }
    }
    Connections {
        target: installation

        function onReported(title, text, fix) {
            Object.assign(report, { title, text, fix }).open();
        }
    }
    Connections {
        target: desktop

        function onCopied() {
            copied.restart();
        }
    }
    // X11 ignores a request whose timestamp is older than the last change of focus. The first one freshens Qt's.
    Timer {
        id: insist
        interval: 120
        onTriggered: if (!root.active) root.requestActivate()
    }
    Timer {
        id: copied
        interval: 1400
    }

    Shortcut { sequence: "Ctrl+N"; onActivated: root.visit("") }
    Shortcut { sequences: ["Ctrl+K", "Ctrl+F"]; onActivated: root.search() }
    Shortcut { sequence: "Ctrl+L"; onActivated: composer.takeFocus() }
    Shortcut { sequence: "Ctrl+J"; enabled: !!root.elsewhere; onActivated: root.visit(root.elsewhere.id) }
    Shortcut { sequence: "Ctrl+P"; onActivated: review.open() }
    Shortcut { sequence: "Ctrl+,"; onActivated: settings.open() }
    Shortcut { sequence: "Ctrl+Shift+C"; onActivated: desktop.copy(transcript.lastReply()) }
    Shortcut { sequence: "PgUp"; onActivated: conversation.scrollBy(-0.85 * conversation.height) }
    Shortcut { sequence: "PgDown"; onActivated: conversation.scrollBy(0.85 * conversation.height) }
    Shortcut { sequences: ["Ctrl+W", "Ctrl+Q"]; onActivated: root.close() }

    Item {
        anchors.fill: parent
        Keys.onPressed: event => {
            if (!root.drawerOpen && !composer.typing && !sidebar.typing && composer.take(event))
                root.settleFocus();
        }
        Keys.onEscapePressed: {
            if (root.drawerOpen)
                root.drawerOpen = false;
            else
                root.settleFocus();
        }

        ColumnLayout {
            id: main

            readonly property int inset: Math.max(Theme.gutter - 8, Math.round((width - Theme.column) / 2) - 8)

            anchors.fill: parent
            anchors.leftMargin: root.narrow ? 0 : sidebar.width
            enabled: !root.drawerOpen
            spacing: 0

            RowLayout {
                Layout.minimumHeight: 52
                Layout.leftMargin: root.narrow ? 10 : Theme.gutter
                Layout.rightMargin: Theme.gutter
                spacing: 10

                Press {
                    visible: root.narrow
                    text: "Conversations"
                    keys: "Ctrl+K"
                    glyph: "menu"
                    tone: "quiet"
                    bare: true
                    onClicked: root.search()
                }
                Plain {
                    Layout.fillWidth: true
                    text: root.talk.title || (root.talk.id ? "" : "New conversation")
                    elide: Text.ElideRight
                    font.pixelSize: Theme.body - 1
                    font.weight: Font.DemiBold
                }
                ReviewButton {
                    visible: root.narrow && count > 0
                    bare: true
                    onClicked: review.open()
                }
                StateBadge {}
            }
            Rectangle {
                Layout.fillWidth: true
                implicitHeight: 1
                color: root.blank ? "transparent" : Theme.line
            }
            Item {
                Layout.fillWidth: true
                Layout.fillHeight: true

                Welcome {
                    anchors.fill: parent
                    visible: root.blank && !root.recovering
                    onVisibleChanged: Qt.callLater(root.settleFocus)
                }
                Recovery {
                    id: recovery
                    anchors.fill: parent
                    visible: root.recovering
                }
                Conversation {
                    id: conversation
                    anchors.fill: parent
                    visible: !root.blank
                }
                Press {
                    anchors.horizontalCenter: parent.horizontalCenter
                    anchors.bottom: parent.bottom
                    anchors.bottomMargin: 10
                    visible: conversation.visible && !conversation.following && !conversation.atYEnd
                    text: "Go to the end"
                    glyph: "down"
                    bare: true
                    focusPolicy: Qt.NoFocus
                    onClicked: conversation.follow()
                }
            }
            ColumnLayout {
                Layout.fillHeight: false
                Layout.leftMargin: main.inset
                Layout.rightMargin: main.inset
                Layout.bottomMargin: 16
                visible: !root.recovering
                spacing: 10

                Elsewhere {
                    Layout.fillWidth: true
                    visible: !!run && !root.request
                    run: root.elsewhere
                    onFollowed: root.visit(run.id)
                }
                Problem {
                    Layout.fillWidth: true
                    visible: !!problem
                    problem: root.health.failure ?? root.health.problem ?? root.talk.problem
                        ?? history.state.problem ?? null
                    dismissible: !root.health.problem
                    onDismissed: {
                        chat.dismiss();
                        history.dismiss();
                        installation.dismiss();
                        root.settleFocus();
                    }
                }
                Loader {
                    id: card
                    Layout.fillWidth: true
                    Layout.preferredHeight: Math.min(item?.implicitHeight ?? 0, root.height - 110 - composer.height)
                    visible: !!item
                }
                Composer {
                    id: composer
                    Layout.fillWidth: true
                    answering: root.request?.type === "clarify"
                    onSent: conversation.follow()
                    onClimbed: if (conversation.count) conversation.pick(conversation.count - 1)
                    Keys.onEscapePressed: chat.cancel()
                }
            }
        }
        Rectangle {
            anchors.fill: parent
            visible: root.drawerOpen
            color: Theme.veil

            TapHandler { onTapped: point => root.drawerOpen = point.position.x < sidebar.width }
        }
        Sidebar {
            id: sidebar
            width: Theme.body * 17
            height: parent.height
            visible: !root.narrow || root.drawerOpen
            onChosen: id => root.visit(id)
            onReviewWanted: review.open()
            onSettingsWanted: settings.open()
        }
    }

    Rectangle {
        parent: Overlay.overlay
        z: 10
        x: Math.round((root.width + (root.covered ? 0 : main.x) - width) / 2)
        y: 62
        width: notice.width
        height: notice.height
        visible: notice.text !== ""
        radius: 8
        color: Theme.ink

        Plain {
            id: notice
            width: Math.min(implicitWidth, main.width - 24)
            padding: 7
            leftPadding: 12
            rightPadding: 12
            text: copied.running ? "Copied" : root.covered ? "" : root.hoveredLink
            elide: Text.ElideRight
            color: Theme.page
            font.pixelSize: Theme.small
        }
    }
    SettingsSheet { id: settings }
    ReviewSheet { id: review }
    LinkSheet { id: links }
    ReportSheet { id: report }
}
