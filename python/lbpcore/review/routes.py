"""The page's requests. A file is named only by its place in the review, so no request can name another."""

from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from lbpcore._arguments import Array
from lbpcore._errors import describe
from lbpcore.images.reading import read_picture
from lbpcore.images.video import Video
from lbpcore.privacy.covers import MARGIN, Cover
from lbpcore.review.descriptions import details, frame_details, overview
from lbpcore.review.item import Item, OutdatedError
from lbpcore.review.pictures import LARGEST_SIDE, THUMBNAIL_SIDE, photo_as_jpeg
from lbpcore.review.session import Review

_MOST_REQUEST_BYTES = 4_000_000


def application(review: Review) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES
    app.register_error_handler(Exception, _failure)

    def item_at(number: int) -> Item:
        return review.items[number] if number < len(review.items) else abort(404)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/items")
    def items() -> dict[str, Any]:
        return overview(review)

    @app.get("/items/<int:number>")
    def item(number: int) -> dict[str, Any]:
        review.hasten(item_at(number))
        return details(number, item_at(number))

    @app.put("/items/<int:number>")
    def edit(number: int) -> dict[str, Any]:
        sent = request.get_json()
        item_at(number).edit(sent["revision"], sent["marks"], sent["kept_tracks"])
        return details(number, item_at(number))

    @app.post("/items/<int:number>/save")
    def save(number: int) -> dict[str, Any]:
        item_at(number).save(request.get_json().get("revision"), review.batch.n_threads)
        return details(number, item_at(number))

    @app.get("/items/<int:number>/frames/<int:frame>")
    def frame(number: int, frame: int) -> dict[str, Any]:
        return frame_details(_having_frame(item_at(number), frame), frame)

    @app.get("/items/<int:number>/<any(picture,thumbnail):kind>")
    def picture(number: int, kind: str) -> Response:
        make = _thumbnail if kind == "thumbnail" else _picture
        return Response(make(item_at(number)), mimetype="image/jpeg")

    return app


def _picture(item: Item) -> bytes:
    if item.tracks is None:
        return photo_as_jpeg(read_picture(item.task.source), LARGEST_SIDE)
    return photo_as_jpeg(_pixels(item, request.args.get("frame", 0, type=int)), LARGEST_SIDE)


def _thumbnail(item: Item) -> bytes:
    if item.tracks is None:
        return item.thumbnail()
    if (number := request.args.get("track", type=int)) is None:
        return photo_as_jpeg(_pixels(item, 0), THUMBNAIL_SIDE)
    item.tracks.check_numbers([number])
    track = item.tracks.listed[number - 1]
    pixels = _pixels(item, track.clearest_frame)
    return photo_as_jpeg(pixels[Cover.of_face(track.face, MARGIN, pixels.shape).head.slices], THUMBNAIL_SIDE)


def _having_frame(item: Item, frame: int) -> Item:
    return item if item.tracks is not None and 0 <= frame < len(item.tracks.pts) else abort(404)


def _pixels(item: Item, frame: int) -> Array:
    tracks = _having_frame(item, frame).tracks
    assert tracks is not None
    return Video(item.task.source).frame_at(int(tracks.pts[frame])).pixels


def _failure(error: Exception) -> tuple[dict[str, str], int]:
    if isinstance(error, HTTPException):
        return {"error": error.name}, error.code or 400
    return {"error": describe(error)}, 409 if isinstance(error, OutdatedError) else 400
