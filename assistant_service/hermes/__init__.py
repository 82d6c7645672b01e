"""How to talk to Hermes Agent: its gateway, its configuration and our plugin."""
