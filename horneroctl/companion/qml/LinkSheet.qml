import QtQuick
import QtQuick.Layouts

Sheet {
    id: sheet

    property var links: []
    property bool failed: false

    title: links.length > 1 ? "Open a link?" : "Open this link?"
    onAboutToShow: failed = false

    Plain {
        Layout.fillWidth: true
        text: sheet.failed ? "No browser could be started. Copy the address instead."
            : "The model wrote this address. Opening it sends all of it to that site."
        color: sheet.failed ? Theme.stop : Theme.quiet
        font.pixelSize: Theme.small
    }
    Repeater {
        model: sheet.links

        RowLayout {
            id: link

            required property string modelData

            spacing: 8

            Inset {
                Layout.fillWidth: true
                text: link.modelData
            }
            Press {
                text: "Copy the address"
                glyph: "copy"
                bare: true
                onClicked: desktop.copy(link.modelData)
            }
            Press {
                text: "Open"
                tone: "primary"
                Accessible.name: `Open ${link.modelData}`
                onClicked: {
                    sheet.failed = !desktop.browse(link.modelData);
                    if (!sheet.failed)
                        sheet.close();
                }
            }
        }
    }
}
