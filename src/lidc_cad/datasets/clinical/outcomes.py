"""The two classes of a user's outcome column."""

import re
from pathlib import Path

import pandas as pd

from lidc_cad.datasets.clinical.cells import cleaned
from lidc_cad.errors import InputError

_YES = r"\+|y|yes|ja|oui|true|pos(itive)?|malignant|cancer|case|present|sick|ill|dead|died"
_NO = r"0|-|n|no|non|nein|false|neg(ative)?|benign|control|absent|healthy|normal|alive"


def two_classes(
    path: Path, outcomes: pd.Series, positive: str | None, blank: int
) -> tuple[str, str]:
    """Return the negative and positive class of a `cleaned` column that had `blank` empty cells."""
    counts = outcomes.value_counts()
    if len(counts) != 2:
        rare = {
            name: f"row {(outcomes == name).idxmax()}" for name in counts[counts == 1].index[:6]
        }
        listed = [f"{name!r} ({rare.get(name, n)})" for name, n in counts.head(6).items()]
        listed += ["..."] * (len(counts) > 6) + [f"and {blank:,} empty cells"] * bool(blank)
        found = "only one class" if len(counts) == 1 else f"{len(counts)} classes"
        raise InputError(
            f"{path}: the target {outcomes.name} must have two classes, but has {found}: "
            f"{', '.join(listed) or 'there are no rows'}."
        )
    first, second = names = sorted(counts.index)
    if positive is None:
        chosen = _evident(first, second)
        if chosen is None:
            raise InputError(
                f"{path}: which class of {outcomes.name} is the positive, {first!r} or {second!r}? "
                "Say so with --positive (`positive` in a config)."
            )
    else:
        chosen = cleaned(pd.Series([positive.strip(), "+"]))[0]
        # In a config, YAML turns yes and no into true and false.
        chosen = chosen if chosen in names else {"true": "yes", "false": "no"}.get(chosen, chosen)
        if chosen not in names:
            raise InputError(
                f"{path}: the positive class must be {first!r} or {second!r}, not {positive!r}."
            )
    return (second, first) if chosen == first else (first, second)


def _evident(first: str, second: str) -> str | None:
    """Return the positive class if a whole cell, such as yes or benign, says which it is."""
    if (first, second) == ("-1", "1"):
        return second
    if any(re.fullmatch(r"(no|non|not)\b.+|-1", name) for name in (first, second)):
        # Beside "cancer", "no cancer" is the negative; beside "benign", it could be either.
        return next((name for name in (first, second) if re.fullmatch(_YES, name)), None)
    said = [bool(re.fullmatch(_YES, n)) - bool(re.fullmatch(_NO, n)) for n in (first, second)]
    return None if said[0] == said[1] else first if said[0] > said[1] else second
