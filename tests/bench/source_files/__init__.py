"""Generators of large files, one for each source."""
