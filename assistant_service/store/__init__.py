"""The SQLite database of conversations, runs and events."""
