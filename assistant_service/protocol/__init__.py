"""The messages on the service's socket, and its client."""
