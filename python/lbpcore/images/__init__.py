"""Reading, writing and resizing pictures."""
