"""From LBP codes back to images."""
