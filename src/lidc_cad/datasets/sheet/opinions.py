"""Reading a sheet's ratings and outcome as levels of their scales."""

import re
from collections.abc import Iterable

import pandas as pd

from lidc_cad.core.scale import OUTCOME, Level, Scale
from lidc_cad.core.spelling import BLANKS, same_form
from lidc_cad.errors import InputError
from lidc_cad.runtime.messages import log
from lidc_cad.settings.dataset import Outcome, Sheet

_UNSURE = re.compile("unknown|pending|uncertain|indetermin|missing|lost|available|applicable|done")
_ALSO_SPELT = {"yes": ("true", "on"), "no": ("false", "off")}  # which YAML cannot tell apart


def off_scale(sheet: Sheet, opinions: pd.DataFrame) -> pd.Index:
    """Return the rows with a rating that `levels_of` would refuse."""
    is_off = pd.Series(False, opinions.index)
    for name, scale in sheet.scales.items():
        is_off |= ~opinions[name].map(same_form).isin(_meanings(scale, sheet.ratings[name].unrated))
    return opinions.index[is_off]


def levels_of(sheet: Sheet, opinions: pd.DataFrame) -> pd.DataFrame:
    """Return each cell's level, or NA where it is unrated. Any other value stops the run."""
    table = pd.DataFrame(index=opinions.index)
    for name, scale in sheet.scales.items():
        meanings, forms = (
            _meanings(scale, sheet.ratings[name].unrated),
            opinions[name].map(same_form),
        )
        for row in forms.index[~forms.isin(meanings)]:
            raise InputError(
                f"{sheet.path}, row {row}: {name} is {opinions[name][row]!r}, which is not on its "
                f"scale ({', '.join(map(str, scale.levels))}). Correct it, or list it in the "
                "rating's `levels` or `unrated`."
            )
        table[name] = pd.array([meanings[form] for form in forms], scale.dtype)
    if sheet.outcome:
        table[OUTCOME] = _outcomes(sheet, sheet.outcome, opinions[OUTCOME])
    return table


def _meanings(scale: Scale, unrated: Iterable[Level]) -> dict[str, Level | None]:
    blank: dict[str, Level | None] = dict.fromkeys([*BLANKS, *_forms(unrated)])
    return blank | {form: level for level in scale.levels for form in _forms([level])}


def _forms(levels: Iterable[Level]) -> list[str]:
    forms = [same_form(str(level)) for level in levels]
    return forms + [other for form in forms for other in _ALSO_SPELT.get(form, ())]


def _outcomes(sheet: Sheet, outcome: Outcome, cells: pd.Series) -> pd.Series:
    """Without `negative`, the one other value is the negative. Of several, none is guessed."""
    (negative, positive), forms = outcome.scale.levels, cells.map(same_form)
    meanings: dict[str, Level | None] = dict.fromkeys([*BLANKS, *_forms(outcome.unknown)])
    meanings |= dict.fromkeys(_forms(outcome.positive), positive)
    meanings |= dict.fromkeys(_forms(outcome.negative), negative)
    others = forms[~forms.isin(meanings)].value_counts()
    if not outcome.negative and "+" in _forms(outcome.positive):
        meanings["-"] = negative
    elif not outcome.negative and len(others) == 1 and not _UNSURE.search(others.index[0]):
        meanings[others.index[0]] = negative
        log.info("%r is taken as the negative outcome", cells[forms == others.index[0]].iloc[0])
    for form in [each for each in others.index[::-1] if each not in meanings]:  # the rarest first
        row, found = forms.index[forms == form][0], cells[~forms.isin(BLANKS)].value_counts()
        lacking = "" if forms.isin(_forms(outcome.positive)).any() else f" No row is {positive!r}."
        raise InputError(
            f"{sheet.path}, row {row}: is {cells[row]!r} in {outcome.column} positive, negative "
            f"or unknown? List its values ({', '.join(map(repr, found.index[:8]))}) under the "
            f"outcome's `positive`, `negative` and `unknown`.{lacking}"
        )
    return forms.map(meanings)
