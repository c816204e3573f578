"""The report, as one page that needs no other file and no network."""

import base64
import gzip
import json
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from lidc_cad.reporting.table import EMPTY

ASSETS = Path(__file__).with_name("assets")
# By title, each section's parts from `ResultWriter`, with paths from the results folder.
Sections = dict[str, list[dict[str, Any]]]


def render(
    opening: Sections,
    rest: Sections,
    nodules: Mapping[str, Any] | None,
    provenance: Mapping[str, Any],
    captions: Mapping[str, str],
) -> str:
    """Fill the page. The browser of `nodules`, if any, goes between the opening and the rest."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return (
        environment.from_string(_asset("report.html"))
        .render(
            opening=opening,
            sections=rest,
            nodules=nodules and _packed(nodules),
            provenance={name: json.dumps(record, indent=2) for name, record in provenance.items()},
            asset=lambda name: Markup(_asset(name)),
            name_of=_name,
            caption_of=partial(_caption, captions),
            no_rows=EMPTY,
        )
        .lstrip()
    )


def _name(path: str) -> str:
    stem = re.sub(r"^(table|figure)(\d)", r"\1 \2:", Path(path).stem).replace("_", " ")
    return stem.capitalize() + " (figure)" * (path.endswith(".png") and ":" not in stem)


def _caption(captions: Mapping[str, str], path: str) -> str:
    stem = Path(path).stem
    number = "".join(f"Figure {digit}. " for digit in re.findall(r"^figure(\d)", stem))
    return number + captions.get(
        f"data_{stem}" if path.startswith(("data/", "datasets/")) else stem, stem
    )


def _packed(content: Mapping[str, Any]) -> str:
    text = json.dumps(content, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
