"""Readers of the kernel, of files and of programs. They give typed values, and None for a missing source."""
