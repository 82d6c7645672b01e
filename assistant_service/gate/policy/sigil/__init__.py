"""Sigil Sign: a service elsewhere that judges each call against a signed policy."""
