"""report.html, driven in Chromium."""

import shutil
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from lidc_cad.core.names import TABLE, by_name
from lidc_cad.steps import report
from tests.builders import annotation, box, dicom, xml
from tests.running import quick_config, snakemake

CHROMIUM = shutil.which("chromium")
expect.set_options(timeout=60_000)
SHARES = ["p1", "p2", "p3", "p4", "p5"]
# The table sorts on a timer. Slowed, it makes a test that does not wait fail on every machine.
SLOW_TIMERS = """{
    const later = window.setTimeout;
    window.setTimeout = (call, wait = 0, ...rest) => later(call, wait + 300, ...rest);
}"""
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium, which .ci/run installs")


@contextmanager
def opened(results, tmp_path):
    """Open a lone copy of the report, and fail on any message, error or request."""
    address = (shutil.copy(results / "report.html", tmp_path / "alone.html")).as_uri()
    faults = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 1400, "height": 900}, offline=True)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith((address, "data:")) or faults.append(r.url))
        page.set_default_timeout(120_000)
        page.add_init_script(SLOW_TIMERS)
        page.goto(address)
        expect(page.locator("#detail h3")).to_be_visible()
        yield page
    assert faults == []


def column(page, number):
    return page.locator(f"#nodules tbody td:nth-child({number})").all_inner_texts()


@needs_chromium
def test_it_opens_with_the_answer_and_shows_every_table_and_figure(bundled_run, tmp_path):
    results = bundled_run / "results"
    assert (results / "report.html").stat().st_size < 15e6
    with opened(results, tmp_path) as page:
        expect(page.locator("section").first).to_contain_text("73.10")
        files = [
            p.relative_to(results).as_posix()
            for end in ("md", "png")
            for p in results.rglob(f"*.{end}")
        ]
        assert sorted(page.locator("a.file").all_inner_texts()) == sorted(
            set(files) - {"differences.md"}
        )
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 500)")
        assert min(map(len, page.locator("img").evaluate_all("all => all.map(i => i.alt)"))) > 40


@needs_chromium
def test_the_browser_starts_at_the_worst_nodule_and_its_path_gives_its_prediction(
    bundled_run, tmp_path
):
    results = bundled_run / "results"
    nodules = pd.read_csv(results / "data/nodules.csv", index_col="nodule_id")
    predicted = pd.read_csv(results / "paper/predictions.csv", index_col="nodule_id").query(
        "model == 'bdt'"
    )[SHARES]
    errors = ((predicted - nodules[SHARES]).dropna().cumsum(axis=1).iloc[:, :4] ** 2).mean(axis=1)
    worst = errors.idxmax()
    with opened(results, tmp_path) as page:
        assert (column(page, 1)[0], float(column(page, 6)[0])) == (
            worst,
            pytest.approx(errors.max(), abs=1e-3),
        )
        expect(page.locator("#detail h3")).to_contain_text(worst)
        assert page.locator("#detail svg.outline").count() == nodules.loc[worst, "n_readers"]
        leaf = page.locator("#tree-view .on-path > .leaf .note").inner_text().partition(": ")[2]
        assert [float(share[:-1]) / 100 for share in leaf.split()] == pytest.approx(
            predicted.loc[worst], abs=0.011
        )
        for step in page.locator("#detail li").all_inner_texts():
            _, sign, threshold, *_, value = step.rstrip(")").split()
            assert (float(value) <= float(threshold)) == (sign == "≤")

        page.select_option("[name=scope]", "all")
        page.fill("[name=smallest]", "10")
        page.fill("[name=spread]", "1")
        page.fill("[name=dissent]", "1")
        count = len(nodules.query("diameter_mm >= 10 and spread >= 1 and n_dissenting >= 1"))
        expect(page.locator(".dt-info")).to_contain_text(f"of {count} nodules")
        for name in ("smallest", "spread", "dissent"):
            page.fill(f"[name={name}]", "")
        page.select_option("[name=diagnosis]", "benign")
        assert (
            column(page, 7)
            == ["benign"]
            * (pd.read_csv(results / "data/diagnoses.csv")["diagnosis"] == "benign").sum()
        )
        page.fill("[name=text]", "nobody")
        expect(page.locator("#detail")).to_have_text("No nodule meets these filters.")
        page.select_option("[name=model]", label="prior")


@needs_chromium
def test_the_keyboard_sorts_chooses_and_opens_the_tree(bundled_run, tmp_path):
    with opened(bundled_run / "results", tmp_path) as page:

        def press(*keys):
            for key in keys:
                page.keyboard.press(key)

        page.focus("[name=clear]")
        press("Tab", "Tab", "Tab", "Enter")  # the third heading
        expect(page.locator("#nodules th[aria-sort=descending]")).to_have_text("mm")
        sizes = list(map(float, column(page, 3)))
        assert sizes == sorted(sizes, reverse=True)
        assert sizes[0] > 30
        press(*["Tab"] * 6, "Enter")  # past the other headings, to the second row
        expect(page.locator("#detail h3")).to_contain_text(column(page, 1)[1])
        second = column(page, 1)[1]
        press(*["ArrowDown"] * 19)
        expect(page.locator(".dt-info")).to_contain_text("21 to 40")
        expect(page.locator("#detail h3")).to_contain_text(column(page, 1)[0])
        press(*["ArrowUp"] * 25, "ArrowDown")  # stopping at the top
        expect(page.locator("#detail h3")).to_contain_text(second)

        leaves = page.locator("#tree-view .leaf:visible")
        page.focus("[name=expand]")
        press("Enter")
        expect(page.locator("#tree-note")).to_contain_text(f"has {leaves.count()} leaves")
        press("Tab", "Tab", "Enter")  # closes the root
        assert leaves.count() == 0


@needs_chromium
def test_a_link_opens_a_nodule_from_outside_the_cohort_too(bundled_run, tmp_path):
    results = bundled_run / "results"
    key = pd.read_csv(results / "data/nodules.csv")["nodule_id"].iloc[-1]
    assert key not in set(pd.read_csv(results / "paper/cohort.csv")["nodule_id"])
    with opened(results, tmp_path) as page:
        for arrive in (lambda: page.goto(f"{page.url}#{key}"), page.reload):
            arrive()
            expect(page.locator("#detail h3 a")).to_have_attribute("href", f"#{key}")
            expect(page.locator("#detail h3")).to_be_in_viewport()
        page.goto(page.url.replace(key, "N-0"))
        expect(page.locator("#detail")).to_contain_text("no nodule with the id")


@needs_chromium
def test_back_from_the_tree_returns_to_the_chosen_nodule_and_its_filters(bundled_run, tmp_path):
    with opened(bundled_run / "results", tmp_path) as page:
        page.fill("[name=smallest]", "25")
        page.locator("#nodules tbody tr:nth-child(2) td:nth-child(2)").click()
        page.keyboard.press("ArrowDown")
        shown = column(page, 1)
        page.click("text=See it in the whole tree")
        page.wait_for_url("**#tree")
        page.go_back()
        page.wait_for_url(f"**#{shown[2]}")
        expect(page.locator("#detail h3")).to_be_in_viewport()
        expect(page.locator("#detail h3")).to_contain_text(shown[2])
        assert column(page, 1) == shown


@needs_chromium
def test_with_images_the_outlines_have_ct_behind_them(real_run, tmp_path):
    with opened(real_run / "results", tmp_path) as page:
        assert (
            page.locator("#detail image").count() == page.locator("#detail svg.outline").count() > 0
        )


@needs_chromium
def test_users_text_stays_text(tmp_path):
    patients = ["</script><img src=x onerror=alert(1)>", "=1+1", "<b>P</b>", "[a](b)"]
    rng = np.random.default_rng(0)
    for number, patient in enumerate(patients):
        uid, ratings = f"1.2.{number}", {"malignancy": number + 1}
        drawn = [
            annotation(f"=A{r}", r, box(20, 20, 9 + r + number, 12), series_uid=uid, **ratings)
            for r in (1, 2)
        ]
        pixels = rng.integers(0, 1200, (64, 64), dtype=np.int16)
        tags = {
            "PatientID": patient,
            "Manufacturer": "=<i>X",
            "PixelSpacing": [1, 1],
            "SliceThickness": 2,
        }
        dicom(tmp_path / f"scans/{number}.dcm", pixels, f"{uid}.1", series_uid=uid, **tags)
        (tmp_path / f"scans/{number}.xml").write_text(xml(*drawn))
    tiny = {"cohort": "all", "folds": 2, "repeats": 1, "validation": 0, "models": ["bdt"]}
    snakemake(
        tmp_path,
        {"annotations": "scans", "images": "scans", "experiments": {"tiny": tiny}, "run": ["tiny"]},
    )

    with opened(tmp_path / "results", tmp_path) as page:
        assert sorted(column(page, 2)) == sorted(patients)
        for row in range(len(patients)):
            page.locator("#nodules tbody button").nth(row).click()
            expect(page.locator("#detail h3")).to_contain_text(column(page, 2)[row])
        assert page.locator("main b, main i, img[src=x]").count() == 0
    for path in tmp_path.glob("results/[!.]*/**/*.csv"):
        cells = pd.read_csv(path, dtype=str).to_numpy().ravel()
        assert not any(str(cell).startswith("=") for cell in cells), path


def test_snakemakes_own_report_has_the_captions(bundled_run, tmp_path):
    snakemake(bundled_run, quick_config(), "--report", tmp_path / "own.html")
    assert "The top three levels of the tree" in (tmp_path / "own.html").read_text(encoding="utf-8")


def test_an_experiment_of_an_earlier_version_is_still_compared(bundled_run, tmp_path):
    results = shutil.copytree(bundled_run / "results", tmp_path / "results")
    shutil.copytree(results / "paper", results / "earlier", ignore=shutil.ignore_patterns(".page"))
    names = [f"{name}{end}" for name in ("comparison", "differences") for end in TABLE]
    outputs = by_name(results / name for name in (*names, "report.html", "headline.txt"))
    report.run(results, ["paper"], None, 0, {}, outputs)
    gaps = pd.read_csv(results / "differences.csv")
    assert set(gaps["first"]) == {"earlier/bdt"}
    assert gaps["difference"].abs().max() < 1e-9
    assert "Run it again to see its tables" in outputs["report.html"].read_text(encoding="utf-8")
