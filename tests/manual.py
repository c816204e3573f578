"""The manual's pages, and the code blocks in them."""

import re
from typing import NamedTuple

from tests.running import ROOT

PAGES = [
    "README.md",
    *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md")),
    "config/README.md",
    "results/README.md",
]


class Block(NamedTuple):
    language: str
    file: str  # where the page says to save it, if anywhere
    code: str


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page):
    found = re.findall(
        r"^```(\w*)(?: file=(\S+))?\n(.*?)^```", text(page), re.DOTALL | re.MULTILINE
    )
    return [Block(*each) for each in found if each[0]]


def check_stated(page, lines):
    """Fail, and print them whole, if the page lacks any of these lines."""
    missing = [line for line in lines if line not in " ".join(text(page).split())]
    assert not missing, "\n".join(["The manual lacks:", *missing])
