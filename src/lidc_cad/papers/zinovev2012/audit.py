"""The reproduction audit: its tables, its figure and the page that joins them."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from lidc_cad.papers.zinovev2012 import audit_tables, leaf_sizes, published
from lidc_cad.reporting.palette import BLUE, GREY, RED
from lidc_cad.reporting.style import PAGE_WIDTH, styled
from lidc_cad.reporting.table import LOSSES, METRIC_NAMES, Table, markdown_text, with_interval
from lidc_cad.settings.experiment import Experiment


def page(
    tables: Mapping[str, Table], experiment: Experiment, without_pixels: int, by_leaf: pd.DataFrame
) -> tuple[str, dict[str, list[str]]]:
    """Return the audit as Markdown, and its opening as the report shows it."""
    nodules = tables["counts"].data.set_index("count").loc["nodules"]
    as_published = Experiment(split="nodule").model_dump(exclude={"repeats", "reports", "coverage"})
    changed = [key for key, value in as_published.items() if experiment.model_dump()[key] != value]
    about = (
        f"This run, on {nodules['ours']:,} nodules, beside Zinovev et al. (J Digit Imaging 25:423, "
        f"2012), on {nodules['paper']}."
    )
    warnings = [f"These settings are not the paper's: {', '.join(changed)}."] * bool(changed)
    warnings += [
        f"This is not the paper's cohort. Nodules left out for lack of pixels: {without_pixels}. "
        "With fewer nodules, an interval holds a printed value more easily."
    ] * bool(without_pixels)
    findings = [*_findings(tables), leaf_sizes.finding(by_leaf)]
    parts = [
        "# Reproduction audit",
        about,
        *(f"**{warning}**" for warning in warnings),
        "\n".join(f"- {markdown_text(finding)}" for finding in findings),
        "![The paper's scores beside ours](audit/paper.png)",
        "![The belief tree's scores against its leaf size](audit/leaf_sizes.png)",
        *(table.markdown().strip() for table in tables.values()),
    ]
    opening = {"paragraphs": [about], "warnings": warnings, "findings": findings}
    return "\n\n".join(parts) + "\n", opening


@styled
def figure(scores: pd.DataFrame) -> Figure:
    ours = audit_tables.long_scores(scores).set_index(["metric", "subset", "model"]).sort_index()
    paper = published.TABLE_4.set_index(["metric", "subset", "model"])["paper"].sort_index()
    models = {"tdt": "C4.5 (tdt)", "bdt": "Belief tree (bdt)"}
    result = Figure(figsize=(PAGE_WIDTH, 2.3))
    for axes, metric in zip(result.subplots(1, 2, sharey=True), ("aucdt", "accuracy"), strict=True):
        prior = ours.loc[(metric, "cv", "prior"), "ours"]
        axes.axvline(prior, color=GREY, linestyle=":", label="Prior: no image at all")
        cv, rows = ours.loc[metric, "cv"].loc[list(models)], pd.Series(range(len(models)))
        spans = [cv["ours"] - cv["ours_low"], cv["ours_high"] - cv["ours"]]
        label = "Ours, cross-validation (95% interval)"
        axes.errorbar(cv["ours"], rows + 0.1, xerr=spans, fmt="o", ms=4, color=BLUE, label=label)
        seen = ours.loc[metric, "training"].loc[list(models), "ours"]
        axes.plot(
            seen, rows + 0.1, "o", ms=4, color=BLUE, mfc="white", label="Ours, on training data"
        )
        for subset, marker, name in (
            ("cv", "D", '"training subset"'),
            ("validation", "x", "validation"),
        ):
            values = paper.loc[metric, subset].loc[list(models)]
            axes.plot(values, rows - 0.1, marker, ms=4, color=RED, label=f"Paper, {name}")
        axes.set(xlabel=f"{METRIC_NAMES[metric]}, %", xlim=(20, 100), ylim=(1.5, -0.5))
        axes.set_yticks(rows, models.values())
    result.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    result.suptitle("The paper's scores beside ours")
    return result


def _findings(tables: Mapping[str, Table]) -> list[str]:
    def verdict(rows: pd.DataFrame, metric: str) -> str:
        row = rows[rows["metric"] == metric]
        low, high = row[["difference_low", "difference_high"]].iloc[0]
        better = (high < 0) if metric in LOSSES else (low > 0)
        is_clear = low > 0 or high < 0  # not so without an interval
        word = "better" if better else "worse" if is_clear else "no clear difference"
        return f"{METRIC_NAMES[metric]} {with_interval(row, 'difference', True).iloc[0]}, {word}"

    def verdicts(rows: pd.DataFrame) -> str:
        return "; ".join(verdict(rows, metric) for metric in rows["metric"])

    against_prior = dict(iter(tables["prior"].data.groupby("model")))
    headline = tables["paper"].data.query("subset == 'cv' and model == 'bdt' and metric == 'aucdt'")
    return [
        f"The paper's headline AuCdt for the belief tree, {headline['paper'].iloc[0]:.2f}, is "
        f"{headline['verdict'].iloc[0]}: {with_interval(headline, 'ours').iloc[0]}.",
        "The belief tree against C4.5: "
        + verdicts(tables["bdt_against_tdt"].data.query("subset == 'cv'"))
        + ".",
        f"The belief tree against the prior: {verdicts(against_prior['bdt'])}.",
        f"C4.5 against the prior: {verdicts(against_prior['tdt'])}.",
    ]
