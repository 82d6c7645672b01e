"""The tools: everything that the assistant can learn about the machine."""
