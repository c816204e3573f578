"""report.html, driven in Chromium."""

import io
import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

import lidc_cad
from lidc_cad.core.names import TABLE, by_name
from lidc_cad.steps import report
from tests.builders import annotation, box, dicom, xml
from tests.running import quick_config, snakemake
from tests.sheets import GRADES, study

CHROMIUM = shutil.which("chromium")
expect.set_options(timeout=60_000)
SHARES = ["p1", "p2", "p3", "p4", "p5"]
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium, which .ci/run installs")
pytestmark = pytest.mark.xdist_group("report")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The paper, another rating, and a tournament on cancer. Their inputs have local paths."""
    folder = tmp_path_factory.mktemp("private")
    (folder / "patients.csv").write_text("\n".join(f"LIDC-IDRI-{n:04}" for n in range(1, 200)))
    rng = np.random.default_rng(0)
    psa = rng.normal(size=150)
    table = {
        "psa": psa,
        "age": rng.normal(size=150),
        "cancer": np.where(psa > rng.normal(size=150), "yes", "no"),
    }
    pd.DataFrame(table).to_csv(folder / "men.csv", index=False)
    quick = {"repeats": 1, "folds": 3}
    spicules = {
        "rating": "spiculation",
        "cohort": str(folder / "patients.csv"),
        "models": ["bdt"],
        **quick,
    }
    men = {
        "table": str(folder / "men.csv"),
        "target": "cancer",
        "models": ["lda", "logistic"],
        "repeats": 2,
        "rounds": 1,
    }
    snakemake(
        folder, {"experiments": {"paper": quick, "spicules": spicules}, "tournaments": {"men": men}}
    )
    return folder / "results"


@contextmanager
def opened(results, tmp_path, state="", width=1400, height=900):
    """Open a lone copy of the report, and fail on any message, error or request."""
    address = (shutil.copy(results / "report.html", tmp_path / "alone.html")).as_uri()
    faults = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(
            viewport={"width": width, "height": height},
            offline=True,
            permissions=["clipboard-read", "clipboard-write"],
        )
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda r: r.url.startswith((address, "data:", "blob:")) or faults.append(r.url),
        )
        page.set_default_timeout(120_000)
        page.goto(f"{address}#{state}")
        expect(page.locator(".view:visible")).to_have_count(1)
        yield page
    assert faults == []


def go(page, state):
    """Follow a link, and wait until the page has been drawn from it."""
    page.evaluate(
        "state => location.hash === `#${state}` || new Promise(done => {"
        "addEventListener('hashchange', done, {once: true}); location.hash = state})",
        state,
    )


def column(page, number):
    return page.locator(f"#nodules tbody td:nth-child({number})").all_inner_texts()


def views(page):
    return page.locator(".view").evaluate_all("all => all.map(view => view.dataset.view)")


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return Path(download.value.path()).read_bytes()


def saved(page, selector):
    return pd.read_csv(io.BytesIO(downloaded(page, selector)))


def seen(page):
    """All that a reader of the nodule browser sees."""
    values = page.locator(".view:visible :is(input, select)").evaluate_all(
        "all => all.map(c => [c.value, c.checked])"
    )
    return page.inner_text(".view:visible"), values, page.inner_html("#viewer svg")


@needs_chromium
def test_it_opens_with_the_verdict_and_says_what_each_run_predicted_and_what_won(results, tmp_path):
    scores = pd.read_csv(results / "paper/scores.csv").query("subset == 'cv'").set_index("model")
    with opened(results, tmp_path) as page:
        claims = page.locator("[data-path$='claims.md']")
        expect(claims.locator("h2")).to_contain_text("headline does not reproduce")
        expect(claims.locator("tbody tr").last).to_be_in_viewport()
        _, paper, ours, verdict = claims.locator("tbody tr").first.locator("td").all_inner_texts()
        assert (paper, verdict) == ("73.10", "No, ours is lower")
        assert ours.startswith(f"{scores['aucdt']['bdt']:.1f} (")
        text = page.inner_text(".view:visible")
        assert (
            f"bdt (Belief tree). Its RPS in cross-validation is {scores['rps']['bdt']:.3f}" in text
        )
        assert "radiologists' spiculation ratings" in text
        counts = pd.read_csv(results / "comparison.csv").groupby("experiment")["nodules"].first()
        for name, count in counts.items():
            rows = pd.read_csv(results / name / "predictions.csv")
            assert count == len(rows.query("model == 'bdt' and subset == 'cv'"))
        go(page, "view=men/scores")
        text = page.inner_text("body")
        assert "The class is the column cancer" in text
        assert not re.search("not cancer|not a diagnosis", text)


@needs_chromium
def test_every_file_is_in_a_named_view_with_a_true_caption_and_no_path(results, tmp_path):
    files = {
        p.relative_to(results).as_posix()
        for end in ("md", "png")
        for p in results.rglob(f"*.{end}")
    }
    with opened(results, tmp_path) as page:
        paths = page.locator("[data-path]").evaluate_all(
            "all => all.map(e => [e.dataset.path, e.closest('.view').children[0].textContent])"
        )
        assert files - set(dict(paths)) == {"differences.md", "men/summary.md"}
        assert dict(paths)["spicules/figures/cohort_flow.png"] == "Experiment spicules: cohort"
        assert dict(paths)["spicules/tables/differences.md"] == "Experiment spicules: scores"
        assert "Less: not in the first release" in page.text_content(
            "[data-path='paper/tables/cohort_flow.md']"
        )
        assert "one fold alone" in page.text_content("[data-path*='paper/figures/figure4']")
        assert "tdt" not in page.text_content("[data-path*='spicules/tables/table2']")
        assert "those in patients.csv" in page.text_content("[data-view='spicules/settings']")
        contents = page.locator("a[download$=csv]").evaluate_all(
            "all => all.map(a => atob(a.href.split(',')[1]))"
        )
        assert results.parent.name not in "".join([page.text_content("main"), *contents])
        assert min(map(len, page.locator("img").evaluate_all("all => all.map(i => i.alt)"))) > 40
        go(page, "view=paper/trees")
        page.click("text=Open the whole of tdt")
        expect(page.locator("#tree .on-path > .leaf")).to_be_in_viewport()
        assert "Figure 3" not in page.inner_text("#tree")


def test_without_ct_it_is_small(bundled_run):
    assert (bundled_run / "results/report.html").stat().st_size < 5e6


@needs_chromium
def test_tables_figures_and_lists_can_be_taken_away(results, tmp_path):
    with opened(results, tmp_path, "view=paper/scores") as page:
        for name in (
            "tables/table4_results.csv",
            "tables/table4_results.tex",
            "figures/calibration.pdf",
        ):
            link = f"a[download='paper-{name.replace('/', '-')}']"
            assert downloaded(page, link) == (results / "paper" / name).read_bytes()
        page.click("[data-path='paper/tables/table4_results.md'] .copy")
        expect(page.locator("#status")).to_contain_text("Copied 8 rows")
        assert page.evaluate("navigator.clipboard.readText()").startswith("Subset\tModel\tAuCdt")

        go(page, "view=nodules&scope=all")
        for name, least in {"smallest": 10, "spread": 1, "dissent": 1}.items():
            page.fill(f"[name={name}]", str(least))
        nodules = pd.read_csv(results / "data/nodules.csv").query(
            "diameter_mm >= 10 and spread >= 1 and n_dissenting >= 1"
        )
        assert sorted(saved(page, "#save-list")["nodule_id"]) == sorted(nodules["nodule_id"])
        page.click("#copy-list")
        expect(page.locator("#status")).to_contain_text(f"Copied {len(nodules)} rows")


@needs_chromium
def test_the_browser_starts_at_the_worst_nodule_and_its_path_gives_its_prediction(
    results, tmp_path
):
    nodules = pd.read_csv(results / "data/nodules.csv", index_col="nodule_id")
    rows = pd.read_csv(results / "paper/predictions.csv", index_col="nodule_id")
    predicted = rows.query("model == 'bdt'")[SHARES]
    errors = ((predicted - nodules[SHARES]).dropna().cumsum(axis=1).iloc[:, :4] ** 2).mean(axis=1)
    worst = errors.idxmax()
    with opened(results, tmp_path, "view=nodules") as page:
        assert (column(page, 1)[0], float(column(page, 6)[0])) == (
            worst,
            pytest.approx(errors.max(), abs=1e-3),
        )
        expect(page.locator("#detail h2")).to_contain_text(worst)
        shown = {
            model: shares
            for model, *shares in map(str.split, page.locator("#models tr").all_inner_texts())
        }
        for model, *shares in rows.loc[worst, ["model", *SHARES]].to_numpy():
            assert [float(each[:-1]) / 100 for each in shown[model]] == pytest.approx(
                shares, abs=0.006
            )
        leaf = page.locator("#tree-view .on-path > .leaf")
        shares = [
            float(each[:-1]) / 100
            for each in leaf.locator(".note").inner_text().partition(": ")[2].split()
        ]
        assert shares == pytest.approx(predicted.loc[worst], abs=0.011)
        for step in page.locator("#path li").all_inner_texts():
            _, sign, threshold, *_, value = step.rstrip(")").split()
            assert (float(value) <= float(threshold)) == (sign == "≤")

        # The leaf's nodules are its training cases, and the held-out ones that it predicted.
        cases, fold = (
            int(leaf.locator(".note").inner_text().split()[0]),
            rows["fold"][worst].iloc[0],
        )
        leaf.locator("a").click()
        expect(page.locator("#count")).to_contain_text("in one leaf")
        own = rows.query("model == 'bdt'").loc[saved(page, "#save-list")["nodule_id"]]
        assert (~own["fold"].isin([0, fold])).sum() == cases
        assert np.allclose(own[own["fold"] == fold][SHARES], predicted.loc[worst])


@needs_chromium
def test_each_cell_of_tables_5_to_7_leads_to_its_nodules_and_their_predictions(results, tmp_path):
    diagnosed = pd.read_csv(results / "paper/predictions_diagnosed.csv", index_col="nodule_id")
    with opened(results, tmp_path, "view=paper/diagnosis") as page:
        cells = page.locator(".view:visible td a").evaluate_all(
            "all => all.map(a => [a.hash.slice(1), a.textContent])"
        )
        assert len(cells) == 27
        for state, count in cells:
            go(page, state)
            assert re.match(rf"(1 to \d+ of )?{count} nodule", page.inner_text("#count"))
        key = diagnosed.index.difference(pd.read_csv(results / "paper/cohort.csv")["nodule_id"])[0]
        go(page, key)
        shares = (
            page.locator("#models tr", has_text="as in Tables 5 to 7")
            .locator("td")
            .all_inner_texts()
        )
        assert [float(each[:-1]) / 100 for each in shares] == pytest.approx(
            diagnosed.loc[key, SHARES].tolist(), abs=0.006
        )


@needs_chromium
def test_a_link_a_reload_and_back_all_show_what_was_seen(results, tmp_path):
    with opened(results, tmp_path, "view=nodules") as page:
        page.select_option("[name=experiment]", "spicules")
        page.fill("[name=smallest]", "12.5")
        page.click("#nodules th >> text=mm")
        page.click("#next")
        page.locator("#nodules tbody button").nth(3).click()
        page.keyboard.press("ArrowLeft")
        page.locator("#readers input:visible").first.uncheck()
        key, before, link = (
            column(page, 1)[3],
            seen(page),
            page.get_attribute("#detail h2 a", "href"),
        )
        assert "spiculation" in page.inner_text("#models")

        page.select_option("[name=model]", "prior")
        page.fill("[name=text]", "nobody")
        assert key in page.inner_text("#detail h2")
        assert f"nodule={key}" in page.url
        page.go_back()
        page.go_back()
        expect(page.locator("[name=model]")).to_have_value("bdt")
        assert seen(page) == before
        page.click("text=See it in the whole tree")
        expect(page.locator("#tree .on-path > .leaf")).to_be_in_viewport()
        go(page, "view=overview")
        go(page, link[1:])
        assert seen(page) == before
        page.reload()
        expect(page.locator("#detail h2")).to_contain_text(key)
        assert seen(page) == before
        go(page, "N-0")
        expect(page.locator("#detail")).to_contain_text("no nodule with the id")


@needs_chromium
def test_a_search_says_what_it_leaves_out_and_dragging_selects_text(results, tmp_path):
    with opened(results, tmp_path, "view=nodules") as page:
        page.click("#next")
        shown, (first, last) = (
            column(page, 1),
            (page.locator("#nodules tbody tr").nth(n).bounding_box() for n in (1, 5)),
        )
        page.mouse.move(first["x"] + 160, first["y"] + 10)
        page.mouse.down()
        page.mouse.move(last["x"] + 300, last["y"] + 10, steps=4)
        page.mouse.up()
        assert shown[3] in page.evaluate("getSelection().toString()")
        assert column(page, 1) == shown

        page.fill("[name=text]", "LIDC-IDRI-0583")
        expect(page.locator("#count")).to_contain_text("of 15 nodules. Show 8 more")
        page.click("#count a")
        expect(page.locator("#count")).to_contain_text("of 23 nodules")


@needs_chromium
def test_the_keyboard_sorts_pages_chooses_and_opens_the_tree(results, tmp_path):
    with opened(results, tmp_path, "view=nodules&scope=all") as page:

        def press(*keys):
            for key in keys:
                page.keyboard.press(key)

        page.focus("[name=clear]")
        press("Tab", "Tab", "Tab", "Enter")  # the third heading
        expect(page.locator("#nodules th[aria-sort=descending]")).to_have_text("mm")
        sizes = list(map(float, column(page, 3)))
        assert sizes == sorted(sizes, reverse=True)
        press(*["Tab"] * 8, "Enter")  # past the other headings, to the second row
        second = column(page, 1)[1]
        expect(page.locator("#detail h2")).to_contain_text(second)
        press(*["ArrowDown"] * 19)
        expect(page.locator("#count")).to_contain_text("21 to 40")
        expect(page.locator("#detail h2")).to_contain_text(column(page, 1)[0])
        press(*["ArrowUp"] * 25, "ArrowDown")  # stopping at the top
        expect(page.locator("#detail h2")).to_contain_text(second)
        page.focus("#next")
        press("Enter", "Enter")
        expect(page.locator("#count")).to_contain_text("41 to 60")

        leaves = page.locator("#tree-view .leaf:visible")
        page.focus("[name=expand]")
        press("Enter")
        expect(page.locator("#tree-note")).to_contain_text(f"has {leaves.count()} leaves")
        press("Tab", "Tab", "Enter")  # closes the root
        assert leaves.count() == 0


@needs_chromium
def test_each_slice_has_every_readers_outline_and_wheel_and_keys_turn_them(results, tmp_path, lidc):
    nodule = lidc.nodules.iloc[0]
    lines = [c for own in lidc.outlines("nodule_id")[nodule["nodule_id"]].values() for c in own]
    with opened(results, tmp_path, nodule["nodule_id"]) as page:
        page.locator("#viewer").press("Home")
        page.hover("#viewer")
        scale = page.locator("#viewer .scale")
        millimetres = float(scale.text_content().split()[0]) / float(
            scale.locator("path").get_attribute("d")[5:]
        )
        for number, z in enumerate(sorted({line.z for line in lines}), start=1):
            expect(page.locator("#slice-name")).to_contain_text(f"Slice {number} of")
            widths = page.locator("#viewer path.outline").evaluate_all(
                "all => all.map(p => p.getBBox().width)"
            )
            expected = [np.ptp(line.points[:, 1]) * 0.703125 for line in lines if line.z == z]
            assert sorted(np.multiply(widths, millimetres)) == pytest.approx(
                sorted(expected), abs=0.02
            )
            page.mouse.wheel(0, -100) if number % 2 else page.keyboard.press("ArrowUp")


@needs_chromium
@pytest.mark.parametrize("width", [390, 1100])
def test_every_view_fits_the_screen_and_a_link_shows_its_nodule(results, tmp_path, lidc, width):
    with opened(results, tmp_path, lidc.nodules["nodule_id"][5], width, 700) as page:
        expect(page.locator("#viewer")).to_be_in_viewport(ratio=0.95)
        go(page, "view=paper/diagnosis")
        page.locator(".view:visible td a").first.click()
        expect(page.locator("#count")).to_be_in_viewport()
        for view in views(page):
            go(page, f"view={view}")
            right = page.locator(".view:visible :is(td, img, select):visible").evaluate_all(
                "all => all.map(e => e.getBoundingClientRect().right)"
            )
            assert max([*right, page.evaluate("document.documentElement.scrollWidth")]) <= width, (
                view
            )


@needs_chromium
def test_printing_on_a4_loses_no_cell(results, tmp_path):
    with opened(results, tmp_path) as page:
        for view in views(page):
            go(page, f"view={view}")
            cells = page.locator(".view:visible td").all_text_contents()
            pages = PdfReader(
                io.BytesIO(page.pdf(format="A4", margin=dict.fromkeys(["left", "right"], "1cm")))
            ).pages
            printed = re.sub(
                r"\s", "", normalize("NFKC", "".join(each.extract_text() for each in pages))
            )
            assert [
                c for c in cells if re.sub(r"\s", "", normalize("NFKC", c)) not in printed
            ] == [], view
            # Chromium shrinks a page that is too wide, or cuts it off.
            page.emulate_media(media="print")
            page.set_viewport_size({"width": 718, "height": 1000})
            assert page.evaluate("document.documentElement.scrollWidth") <= 718, view
            page.emulate_media(media="null")
            page.set_viewport_size({"width": 1400, "height": 900})


def greys(page):
    page.wait_for_function("() => document.querySelector('#viewer canvas').width > 1")
    values = page.locator("#viewer canvas").evaluate(
        "c => [...c.getContext('2d').getImageData(0, 0, c.width, c.width).data]"
    )[::4]
    return np.reshape(values, (-1, round(len(values) ** 0.5)))


@needs_chromium
def test_with_images_each_slice_has_its_ct_in_the_chosen_window(real_run, lidc_tree, tmp_path):
    data = lidc_cad.load(images=lidc_tree / "LIDC-IDRI", cohort=["LIDC-IDRI-0001"])
    key = data.nodules.index[0]
    hu = data.patch(key, margin=8)
    with opened(real_run / "results", tmp_path, key) as page:
        for at, window, limits, slack in [
            (0, "lung", (-1350, 150), 2),
            (5, "soft tissue", (-160, 240), 3),
        ]:
            go(page, f"view=nodules&nodule={key}&slice={at + 1}&window={window}")
            square = greys(page)
            top, left = ((len(square) - side + 1) // 2 for side in hu.shape[1:])
            shown = square[top : top + hu.shape[1], left : left + hu.shape[2]]
            assert np.abs(shown - np.interp(hu[at], limits, (0, 255))).max() <= slack


@needs_chromium
def test_a_sheets_pixels_enter_on_request(tmp_path):
    study(tmp_path, 6, flat=True).to_csv(tmp_path / "s.csv", index=False)
    sheet = {
        "table": "s.csv",
        "modality": "us",
        "ratings": {"grade": GRADES},
        "report_pixels": True,
    }
    mine = {"dataset": "s", "models": ["bdt"], "folds": 2, "repeats": 1, "validation": 0}
    snakemake(tmp_path, {"datasets": {"s": sheet}, "experiments": {"mine": mine}, "run": ["mine"]})
    with opened(tmp_path / "results", tmp_path, "view=nodules") as page:
        square = greys(page)
        assert square[len(square) // 2, len(square) // 2] > square[2, 2] + 80
        assert page.text_content("#viewer .scale").endswith("pixels")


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

    with opened(tmp_path / "results", tmp_path, "view=nodules") as page:
        assert sorted(column(page, 2)) == sorted(patients)
        for row in range(len(patients)):
            page.locator("#nodules tbody button").nth(row).click()
            expect(page.locator("#detail h2")).to_contain_text(column(page, 2)[row])
        assert sorted(saved(page, "#save-list")["patient_id"]) == sorted(
            ["'=1+1", patients[0], *patients[2:]]
        )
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
