"""What a person types and sees. Internal: the public interface is the command line."""
