"""Completion: a small script for each shell, which asks `horneroctl __complete` at each Tab."""
