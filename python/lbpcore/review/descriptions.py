"""What the page is told of a review, as plain values."""

from typing import Any

from lbpcore.faces.detection.verdicts import SURE
from lbpcore.review.item import Item
from lbpcore.review.session import Review


def overview(review: Review) -> dict[str, Any]:
    """The items come in the order to check them in: with no face, then from the most doubtful face to the surest."""
    rows = [_row(number, item) for number, item in enumerate(review.items)]
    groups = ["doubtful", "sure", "waiting", "failed"]
    rows.sort(key=lambda row: (groups.index(row["group"]), row.get("least_score", 0)))
    return {"items": rows, "output": str(review.output), "has_key": review.sharing.key is not None}


def details(number: int, item: Item) -> dict[str, Any]:
    if (record := item.record) is None:
        return _row(number, item)
    described = _row(number, item) | {
        "size": record.size,
        "revision": record.revision,
        "marks": [mark._asdict() for mark in record.marks],
        "doubtful": [score < SURE for _, score in record.found],
        "painted": record.plan().boxes,
        "kept_tracks": record.kept_tracks,
        "target": str(item.task.target),
    }
    if (tracks := item.tracks) is None:
        return described
    listed = [
        tracks.described(track) | {"clearest": track.clearest_frame, "doubtful": track.face.score < SURE}
        for track in tracks
    ]
    return described | {"tracks": listed, "frames": len(tracks.pts), "seconds": float(tracks.seconds[-1])}


def frame_details(item: Item, frame: int) -> dict[str, Any]:
    assert item.tracks is not None
    painter = item.painter()
    covers = painter.covers_in(item.tracks, frame)
    return {
        "seconds": float(item.tracks.seconds[frame]),
        "faces": [{"box": cover.whole, "track": number} for cover, number in covers if number],
        "painted": painter.plan(covers).boxes,
    }


def _row(number: int, item: Item) -> dict[str, Any]:
    row = {"id": number, "name": item.name, "progress": round(item.progress, 2)}
    if (record := item.record) is None:
        return row | {"group": "failed" if item.error else "waiting", "error": item.error}
    scores = [score for _, score in record.found] if item.tracks is None else [each.face.score for each in item.tracks]
    return row | {
        "group": "sure" if (least := min(scores, default=0)) >= SURE else "doubtful",
        "least_score": least,
        "is_video": item.tracks is not None,
        "count": len(record.marks) + (len(scores) if item.tracks is not None else 0),
        "saved": item.is_saved,
    }
