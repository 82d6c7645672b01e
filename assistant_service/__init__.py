"""The assistant service. Internal: the public interface is the command line."""

__version__ = "0.1.0"
