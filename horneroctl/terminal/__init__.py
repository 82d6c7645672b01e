"""Drawing on a terminal, and asking on it."""
