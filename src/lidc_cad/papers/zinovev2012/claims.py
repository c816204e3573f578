"""Each claim of the paper beside what this run finds, and whether it reproduces."""

from collections.abc import Iterator, Mapping

import pandas as pd

from lidc_cad.papers.zinovev2012 import diagnosis_statistics, published
from lidc_cad.reporting.table import INTERVALS, METRIC_NAMES, Table, p_value, with_interval

_SUBSETS = {"cv": "cross-validation", "validation": "validation"}
_PAPER = published.TABLE_4.set_index(["subset", "model", "metric"])["paper"]
_Claim = tuple[str, str, str, str]  # what is claimed, the paper's figure, ours, and the verdict


def claims_table(tables: Mapping[str, Table], diagnosed: pd.DataFrame, seed: int) -> Table:
    """`tables` are the audit's others."""
    rows = [
        *_scores(tables["paper"].data),
        *_leads(tables["bdt_against_tdt"].data),
        *_on_diagnosis(diagnosed, seed),
    ]
    data = pd.DataFrame(rows, columns=["claim", "paper", "ours", "reproduces"])
    note = (
        "A figure reproduces if our interval holds it. The paper's own come from one split, "
        "and its validation set has about 90 nodules, so they are noisy too. Its diagnosed nodules "
        f"cannot be identified, so ours are others. {INTERVALS}"
    )
    shown = data.set_axis(["The paper claims", "Paper", "Ours", "Reproduces?"], axis=1)
    return Table("The paper's claims beside this run", data, shown, note)


def verdict(claims: Table) -> str:
    found = claims.data["reproduces"]
    is_met, headline = (
        found.str.startswith("Yes"),
        found[claims.data["claim"].str.contains("in cross-val")],
    )
    words = "reproduces" if is_met[headline.index].all() else "cannot be tested on so few patients"
    words = "does not reproduce" if headline.str.startswith("No").any() else words
    return (
        f"The paper's headline {words}. "
        f"Of its {len(is_met)} claims, this run bears out {is_met.sum()}."
    )


def _scores(scores: pd.DataFrame) -> Iterator[_Claim]:
    verdicts = {"within": "Yes", "above": "No, ours is lower", "below": "No, ours is higher"}
    verdicts["untested,"] = "Too few patients to say"
    own = scores.query("model == 'bdt'")
    for row, ours in zip(own.to_dict("records"), with_interval(own, "ours"), strict=True):
        claim = f"The belief tree's {_name(row['metric'])} in {_SUBSETS[row['subset']]}, %"
        yield claim, f"{row['paper']:.2f}", ours, verdicts[row["verdict"].split()[0]]


def _leads(differences: pd.DataFrame) -> Iterator[_Claim]:
    own = differences.query("subset == 'cv' and metric in ('aucdt', 'accuracy')")
    for row, ours in zip(
        own.to_dict("records"), with_interval(own, "difference", True), strict=True
    ):
        lead = _PAPER["cv", "bdt", row["metric"]] - _PAPER["cv", "tdt", row["metric"]]
        low, high = row["difference_low"], row["difference_high"]
        found = "Yes" if high >= lead else "Partly: it leads, by less"
        found = found if low > 0 else "No, it trails" if high < 0 else "Not shown"
        yield f"It leads C4.5 in {_name(row['metric'])}, by points", f"{lead:+.2f}", ours, found


def _on_diagnosis(diagnosed: pd.DataFrame, seed: int) -> Iterator[_Claim]:
    known = diagnosed[diagnosed["diagnosis"] != "indeterminate"]
    calls = diagnosis_statistics.suspicion(known)
    tests = {
        "It gives fewer false positives than radiologists": (
            diagnosis_statistics.false_positives(calls),
            "{first} against {second}, of {cases} benign",
        ),
        "Its errors come with low confidence": (
            diagnosis_statistics.confidence(
                known[known["model"] != "indeterminate"], "diagnosis", seed
            ),
            "{first:.2f} when wrong, {second:.2f} when right",
        ),
    }
    for claim, (test, words) in tests.items():
        found = "Yes" if test["first"] < test["second"] else "No, the reverse"
        ours = (
            f"{words.format(**test)}; p {p_value(test['p'])}"
            if test["cases"] and pd.notna(test["p"])
            else "too few cases"
        )
        yield claim, "stated", ours, found if test["p"] < 0.05 else "Not shown"


def _name(metric: str) -> str:
    return METRIC_NAMES[metric].replace("Accuracy", "accuracy")
