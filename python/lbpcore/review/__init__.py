"""The local web page in which covers are checked and mended. `lbpcore review` serves it."""
