"""The window: a client of D-Bus and of `horneroctl --json`, and nothing more."""
