"""An audit's findings, as one HTML page that loads nothing and runs nothing."""

from base64 import b64encode
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

from lbpcore.workflows.stored_templates import StoredTemplates

_MOST_SHOWN = 2000


class Audit(NamedTuple):
    file_name: str
    stored: StoredTemplates
    is_sealed: bool
    method: str
    """What rebuilt the faces."""
    targets: list[Path]
    pictures: list[bytes]
    nearest: list[bool]
    """Whether the file's own matcher finds each rebuilt face most like its own person."""
    accepted: list[bool]
    """Whether it also passes the matcher's threshold."""
    chance: float
    """The share that naming them at random would get right."""


def report(audit: Audit) -> str:
    stored, count = audit.stored, len(audit.pictures)
    rows = list(zip(stored.names, audit.targets, audit.pictures, audit.accepted, strict=True))[:_MOST_SHOWN]
    texts = {
        "file": audit.file_name,
        "kind": stored.kind,
        "count": f"{count:,}",
        "people": f"{len(set(stored.names)):,}",
        "nearest": f"{sum(audit.nearest) / count:.0%}",
        "rate": f"{sum(audit.accepted) / count:.0%}",
        "chance": f"{audit.chance:.1%}",
        "method": audit.method,
        "matcher": stored.matcher,
        "reader": "Only someone with its key" if audit.is_sealed else "Anyone with a copy of it",
        "protection": "It is sealed. Keep its key apart from it." if audit.is_sealed else stored.protection,
        "shown": f"These are the first {len(rows):,}. " if len(rows) < count else "",
    }
    page = Template((files("lbpcore") / "data" / "audit.html").read_text("utf-8"))
    return page.substitute(
        {name: escape(text) for name, text in texts.items()}, faces="\n".join(_figure(*row) for row in rows)
    )


def _figure(name: str, target: Path, picture: bytes, accepted: bool) -> str:
    outcome = '<span class="accepted">accepted</span>' if accepted else "not accepted"
    return (
        f'<figure><img src="data:image/png;base64,{b64encode(picture).decode()}" alt="A rebuilt face">'
        f"<figcaption><bdi>{escape(name)}</bdi><small>{target.stem}, {outcome}</small></figcaption></figure>"
    )
