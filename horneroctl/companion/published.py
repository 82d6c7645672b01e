"""State that QML can bind to."""

from PySide6.QtCore import Property, QObject, Signal

from assistant_service.core.envelope import Json


class Published(QObject):
    """QML reads `state.NAME`, and hears of a change only when a value differs."""

    changed = Signal()

    def __init__(self, **initial: object) -> None:
        super().__init__()
        self.values: Json = initial

    def publish(self, **values: object) -> None:
        if any(self.values[name] != value for name, value in values.items()):
            self.values = self.values | values
            self.changed.emit()

    def _state(self) -> Json:
        return self.values

    state = Property("QVariantMap", _state, notify=changed)  # type: ignore[arg-type]
