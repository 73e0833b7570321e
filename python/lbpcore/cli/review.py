"""`lbpcore review`."""

import threading
import webbrowser
from pathlib import Path

import click

from lbpcore._extras import import_extra
from lbpcore.cli import options
from lbpcore.cli.batches import counted, destination, finish, new_batch
from lbpcore.cli.detectors import detector_from
from lbpcore.cli.sharing import search_options, sharing_from, sharing_options
from lbpcore.privacy.covers import detectors_for
from lbpcore.privacy.sealed import Style
from lbpcore.review.session import Review
from lbpcore.workflows.hiding import Selection


@click.command()
@click.argument("photos", type=options.ANY_PATH, nargs=-1, required=True)
@sharing_options
@click.option("-o", "--output", type=options.ANY_PATH, required=True, help=options.FILE_OR_FOLDER)
@search_options
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 chooses a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@options.threads
@options.force
def review(
    photos: tuple[Path, ...],
    key_file: str | None,
    no_key: bool,
    formats: tuple[str, ...],
    no_audio: bool,
    style: Style,
    output: Path,
    margin: float,
    threshold: float | None,
    detector_name: str,
    detector_model: Path | None,
    port: int,
    no_browser: bool,
    threads: int | None,
    force: bool,
) -> None:
    """Check and mend the covers of photos and videos in a browser, and save the results as deappear would.

    The page is served to this machine alone, until Ctrl-C. Each edit is stored at once, and the same command takes
    the review up again.
    """
    import_extra("flask", "review", "The review page")
    from lbpcore.review.routes import application
    from lbpcore.review.server import Server

    sharing, batch = sharing_from(key_file, no_key, style, formats, no_audio), new_batch(threads)
    selection = Selection((), detectors_for(detector_from(detector_name, threshold), detector_model), margin)
    session = Review(photos, key_file, destination(output, force, False), batch, selection, sharing)
    server = Server(application(session), port)
    click.echo(f"{server.address}\nOpen that address to review {counted(len(session.items), 'file')}. Ctrl-C ends it.")
    if not no_browser:  # A browser that runs in the terminal returns only when it is closed.
        threading.Thread(target=webbrowser.open, args=[server.launch_address], daemon=True).start()
    with session.searching():
        server.serve()
    saved = sum(item.is_saved for item in session.items)
    finish(batch, {}, False, f"{saved} of {counted(len(session.items), 'file')} saved to {output}")
