"""The report, as one file that needs no other and no network."""

import base64
import gzip
import json
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

ASSETS = Path(__file__).with_name("assets")
# In one module, in this order. Those from `data` on are the nodule browser.
_SCRIPTS = ("address", "tables", "views", "data", "viewer", "nodule", "tree", "list", "browser")


class Subject(NamedTuple):
    """An experiment, a tournament or a data set: an entry of the menu, with a tab for each view."""

    key: str  # its folder, or "" for the overview
    label: str
    title: str
    tabs: dict[str, list[dict[str, Any]]]  # each one's parts; see `ResultWriter`


def render(
    subjects: Sequence[Subject], nodules: dict[str, Any] | None, captions: Mapping[str, str]
) -> str:
    """Fill the page. `nodules` is what the browser shows, if anything."""
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    # Pictures stay outside the packed data, so that each is decoded only when it is looked at.
    datasets = nodules["datasets"] if nodules else {}
    pictures = {key: url for each in datasets.values() for key, url in each["pictures"].items()}
    datasets = {name: each | {"pictures": None} for name, each in datasets.items()}
    scripts = _SCRIPTS if nodules else _SCRIPTS[: _SCRIPTS.index("data")]
    page = environment.get_template("report.html").render(
        subjects=subjects,
        nodules=nodules and _packed(nodules | {"datasets": datasets}),
        pictures={key: Markup(picture) for key, picture in pictures.items()},
        script=Markup("").join(_asset(f"{name}.js") for name in scripts),
        asset=_asset,
        view_of=_view,
        address=lambda **state: f"#{urlencode(state, safe='/')}",
        caption_of=partial(_caption, captions),
    )
    return page.lstrip()


def _view(subject: Subject, tab: str) -> str:
    """Name a view as the address does."""
    return f"{subject.key}/{tab.lower()}" if subject.key else "overview"


def _caption(captions: Mapping[str, str], path: str) -> str:
    stem = Path(path).stem
    number = "".join(f"Figure {digit}. " for digit in re.findall(r"^figure(\d)", stem))
    is_of_data = path.startswith(("data/", "datasets/"))
    return number + captions.get(f"data_{stem}" if is_of_data else stem, stem)


def _packed(content: Mapping[str, Any]) -> str:
    text = json.dumps(content, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()


def _asset(name: str) -> Markup:
    return Markup((ASSETS / name).read_text(encoding="utf-8"))
