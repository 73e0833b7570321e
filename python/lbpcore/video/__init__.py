"""Following the faces in a video, and hiding them."""

from lbpcore.video.hiding import deappear_video
from lbpcore.video.tracking import find_tracks
from lbpcore.video.tracks import Track, Tracks

__all__ = ["Track", "Tracks", "deappear_video", "find_tracks"]
