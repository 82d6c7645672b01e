"""The one place where a tool runs for the model."""
