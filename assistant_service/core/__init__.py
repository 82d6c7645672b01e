"""What every layer shares: errors, the envelope, paths, settings and the exec boundary."""
