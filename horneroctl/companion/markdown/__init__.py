"""A reply as rows for the window. No Qt and no I/O."""
