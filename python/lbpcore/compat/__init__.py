"""Drop-in replacements that give other libraries' results, only faster."""

from lbpcore.compat import opencv, skimage

__all__ = ["opencv", "skimage"]
