"""The rows of the open conversation, as a list model."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractListModel, QByteArray, QModelIndex, QPersistentModelIndex, Qt, Slot

from assistant_service.core.envelope import Json

_ROW = Qt.ItemDataRole.UserRole
_ROOT = QModelIndex()


class Transcript(QAbstractListModel):
    """Each row has a `kind`, which names its QML file, and `plain`, which is what is copied or read aloud."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Json] = []

    def roleNames(self) -> dict[int, QByteArray]:
        return {_ROW: QByteArray(b"entry")}

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex = _ROOT) -> int:
        return len(self.rows)

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = _ROW) -> Json | None:
        return self.rows[index.row()] if role == _ROW and index.isValid() else None

    def replace_from(self, start: int, rows: Sequence[Json]) -> None:
        """The view hears only of the rows that differ."""
        kept = start
        for old, new in zip(self.rows[start:], rows, strict=False):
            if old["kind"] != new["kind"]:
                break
            self.update(kept, new)
            kept += 1
        if kept < len(self.rows):
            self.beginRemoveRows(_ROOT, kept, len(self.rows) - 1)
            del self.rows[kept:]
            self.endRemoveRows()
        if added := rows[kept - start :]:
            self.beginInsertRows(_ROOT, kept, kept + len(added) - 1)
            self.rows += added
            self.endInsertRows()

    def append(self, *rows: Json) -> None:
        self.replace_from(len(self.rows), rows)

    def update(self, at: int, row: Json) -> None:
        if self.rows[at] != row:
            self.rows[at] = row
            self.dataChanged.emit(self.index(at), self.index(at))

    @Slot(int)
    def toggle(self, at: int) -> None:
        self.update(at, self.rows[at] | {"open": not self.rows[at]["open"]})

    @Slot(int, result=str)
    def textAt(self, at: int) -> str:
        """A long code block takes several rows, and is copied whole."""
        if "data" in self.rows[at]:
            return str(self.rows[at]["data"] or self.rows[at]["plain"])
        while not self.rows[at].get("first", True):
            at -= 1
        text: str = self.rows[at]["plain"]
        for row in self.rows[at + 1 :]:
            if row.get("first", True):
                break
            if row["plain"] or not row["last"]:
                text += row["plain"] if row["glued"] else "\n" + row["plain"]
        return text

    @Slot(result=str)
    def lastReply(self) -> str:
        return next((row["plain"] for row in reversed(self.rows) if row["kind"] == "ending" and row["plain"]), "")
