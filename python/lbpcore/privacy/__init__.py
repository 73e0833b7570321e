"""Hiding faces in photos, and bringing them back with a key."""

from lbpcore.privacy.boxes import Rectangle
from lbpcore.privacy.covers import find_faces
from lbpcore.privacy.hiding import deappear, reappear
from lbpcore.privacy.originals import reappear_file
from lbpcore.storage.keys import keygen, save_key

__all__ = ["Rectangle", "deappear", "find_faces", "keygen", "reappear", "reappear_file", "save_key"]
