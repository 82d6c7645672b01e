"""Installing, starting, checking and removing the assistant."""
