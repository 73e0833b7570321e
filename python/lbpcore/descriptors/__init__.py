"""Local Binary Patterns."""
