"""The one photo reader, and the writing and resizing of pictures."""
