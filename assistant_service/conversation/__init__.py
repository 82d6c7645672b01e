"""Questions, their runs and their approvals."""
