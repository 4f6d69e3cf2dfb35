"""The report page in a real browser."""

import random
import shutil
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from browsing import CHROMIUM, FOLLOW_COUNTS, OFFLINE, address, column, downloaded, go, opened, wait_for_list
from generators import random_annotations
from helpers import PREDICTIONS, REFERENCE, ROOT, Transcript, gtf_rows, run, transcripts, write
from outcome_run import COUNTS
from playwright.sync_api import expect, sync_playwright

from genebench import LabelConfig, evaluate_predictors
from genebench.api.show import find_genes_in
from genebench.api.stored import open_folder
from genebench.benchmark.explain.stretch_kinds import Stretch
from genebench.reports.palette import STRETCH_COLOURS

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the page's tests need chromium on PATH")

HOSTILE = "</script><img src=x onerror=alert(1)>\"'&amp;"
FLAWED = HOSTILE.replace("=", ":")
FORMULA = '=HYPERLINK("x")\t1,+2'
PHONE = {"width": 390, "height": 700}


def reported(*arguments, folder="out"):
    run("eval", *arguments, "--stop-codons", "as-written", "--metrics", "accuracy", "--no-plots", "-o", folder)
    run("report", folder)
    return Path(folder)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """22 reference genes. `A` has them all, and `FLAWED` gets the first three wrong."""
    folder = tmp_path_factory.mktemp("page")
    genes = [Transcript(f"t{i}", [(1000 * i + 1, 1000 * i + 30), (1000 * i + 101, 1000 * i + 130)]) for i in range(20)]
    isoform = Transcript("minor", [(5001, 5030)], gene="gt5")
    odd = [
        f"<b>seq</b>|x|CDS|1|30|.|-|.|Parent={quote(HOSTILE)}\n",
        "chr2|x|gene|1|30|.|+|.|ID=b0344;Name=lacZ\n",
        f"chr2|x|mRNA|1|30|.|+|.|ID={quote(FORMULA)};Parent=b0344\n",
        f"chr2|x|CDS|1|30|.|+|.|Parent={quote(FORMULA)}\n",
    ]
    flawed = [
        Transcript("slips", [(1, 31), (101, 130)]),
        Transcript("half1", [(1001, 1030)]),
        Transcript("half2", [(1101, 1130)]),
        Transcript("novel", [(90_001, 90_030)]),
        *genes[3:],
    ]
    good = write(folder / "good", [*gtf_rows([*genes, isoform]), *odd])
    bad = write(folder / "bad", [*gtf_rows(flawed), *odd])
    return reported(good, f"A={good}", f"{FLAWED}={bad}", folder=folder / "out")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def page(browser, folder):
    with opened(browser, folder) as page:
        yield page


# The list.


def test_the_list_opens_on_each_reference_gene_with_its_outcomes(page):
    expect(page.locator("#gene-count")).to_have_text("1-15 of 22 reference genes")
    assert page.locator(".entry").nth(1).locator("td").all_text_contents() == [
        "gt0",
        "chr1:1-130 (+)",
        "right",
        "wrong splicing 49%",
    ]


def test_each_key_of_the_address(page):
    cases = [
        ({"outcome": "wrong"}, ["gt0", "gt1", "gt2"]),
        ({"outcome": "wrong", "prediction": "A"}, []),
        ({"outcome": "split,overlooked", "prediction": FLAWED}, ["gt1", "gt2"]),
        ({"outcome": "wrong", "side": "predicted"}, ["gslips", "ghalf1", "ghalf2", "gnovel"]),
        ({"outcome": "wrong", "min_identity": 0.5}, ["gt1"]),
        ({"outcome": "wrong", "min_identity": 0.5001}, []),
        ({"unit": "transcript", "relation": "fragment,intergenic"}, ["t2", "minor"]),
        ({"relation": "fragment"}, ["gt5"]),
        ({"right_in": "A", "wrong_in": FLAWED}, ["gt0", "gt1", "gt2"]),
        ({"wrong_in": ["A", FLAWED]}, []),
        ({"wrong_in": FLAWED, "side": "predicted", "prediction": FLAWED}, ["gslips", "ghalf1", "ghalf2"]),
        ({"unit": "transcript", "relation": "fragment", "prediction": FLAWED, "min_identity": 1}, []),
        ({"by": "sequence", "stratum": "chr2"}, ["lacZ (b0344)"]),
        ({"drift": "some"}, ["gt0"]),
        ({"outcome": "wrong", "sort": "worst"}, ["gt2", "gt0", "gt1"]),
        ({"outcome": "wrong", "side": "predicted", "sort": "name"}, ["ghalf1", "ghalf2", "gnovel", "gslips"]),
        ({"prediction": "nobody", "page": "x", "sort": "constructor", "gene": "gt0", "toString": "1"}, []),
    ]
    for query, expected in cases:
        go(page, **query)
        assert column(page) == expected, query


def test_the_form_sets_the_address_and_a_filter_can_be_lifted(page):
    page.select_option("[name=prediction]", FLAWED)
    page.select_option("[name=outcome]", "split")
    assert column(page) == ["gt1"]
    page.get_by_label("Remove Outcome: split").click()
    expect(page.locator("#gene-count")).to_contain_text("of 22")
    assert page.input_value("[name=prediction]") == FLAWED
    assert page.input_value("[name=outcome]") == ""


@pytest.mark.parametrize("side", COUNTS)
def test_a_filter_finds_as_many_genes_as_the_terminal_and_the_table_count(side, browser, every_outcome):
    found = {}
    with opened(browser, every_outcome.folder, address(prediction="finder", side=side)) as page:
        for word in COUNTS[side]:
            page.select_option("[name=outcome]", label=word)
            found[word] = len(column(page))
    assert found == COUNTS[side]


def released(name):
    shutil.copytree(ROOT / "tests/released" / name, "out")
    run("report", "out")
    return "out"


def masked_arrays():
    """One prediction leaves out the end of an array, and so has another reference."""
    truth = [[0, 1, 1, 1, 1, 1, 1, 0], [1, 1, 1, 0]]
    masked = [np.ma.masked_array(truth[0], np.arange(8) > 3), [1, 1, 0, 0]]
    result = evaluate_predictors(truth, {"whole": truth, "masked": masked}, LabelConfig(background=0, cds=1))
    result.write("out", plots=False)
    run("report", "out")
    return "out"


def windows():
    run("labels", REFERENCE, "--window", 20_000, "-o", "windows.npz")
    return reported(REFERENCE, "windows.npz")


RUNS = {
    "example": lambda request: request.getfixturevalue("example_report"),
    "every outcome": lambda request: request.getfixturevalue("every_outcome").folder,
    "odd names": lambda request: request.getfixturevalue("folder"),
    "exons": lambda _: reported(REFERENCE, *PREDICTIONS, "--scope", "transcript_exon", "--pairing", "transcript"),
    "no genes": lambda _: reported(REFERENCE, write("empty", "")),
    "released": lambda _: released("annotations"),
    "released arrays": lambda _: released("arrays"),
    "masked arrays": lambda _: masked_arrays(),
    "windows": lambda _: windows(),
}


@pytest.mark.parametrize("name", RUNS)
def test_every_count_leads_to_that_many_rows(name, browser, request):
    with opened(browser, RUNS[name](request)) as page:
        found = page.evaluate(FOLLOW_COUNTS)
        go(page)
        page.locator(".entry").first.click()
        expect(page.locator("#gene rect").first).to_be_visible()
    assert found
    assert [(link, n, n_rows) for link, n, n_rows in found if n != n_rows] == []


def test_reload_back_and_a_sent_address_give_the_same_view(page, browser, folder):
    def view(page):
        return page.locator("#gene-list").inner_text(), page.input_value("[name=prediction]")

    start = view(page)
    page.select_option("[name=prediction]", "A")
    page.click("#gene-next")
    second_page = view(page)
    page.locator(".entry").nth(2).click()
    drawn = view(page)
    assert "gt16, drawn over chr1:16,001-16,130" in drawn[0]

    with opened(browser, folder, "#" + page.url.partition("#")[2]) as other:
        assert view(other) == drawn
    page.reload()
    wait_for_list(page)
    assert view(page) == drawn
    page.go_back()
    expect(page.locator("#gene")).to_have_count(0)
    assert view(page) == second_page
    page.go_back()
    page.go_back()
    expect(page.locator("[name=prediction]")).to_have_value("")
    assert view(page) == start


def test_the_address_tells_apart_genes_of_one_id(page):
    go(page, search="gt7")
    page.locator(".entry").nth(2).click()
    page.reload()
    expect(page.locator(".entry").nth(2)).to_have_attribute("aria-expanded", "true")


def test_search(page):
    for text, expected in [
        ("chr1:1,050-2,001", ["gt1", "gt1", "ghalf2", "gt2", "gt2"]),
        ("chr1:90010", ["gnovel"]),
        ("chr2", ["lacZ (b0344)"] * 3),
        (" LACZ ", ["lacZ (b0344)"] * 3),
        ("half2", ["ghalf2"]),
        ("minor", ["gt5", "gt5"]),
    ]:
        page.fill("[name=search]", text)
        assert column(page) == expected, text
    page.keyboard.press("Enter")
    expect(page.locator("#gene")).to_contain_text("ref minor, pred t5; this isoform: fragment")

    page.fill("[name=search]", "nothing")
    expect(page.locator("#gene-count")).to_have_text("0 genes")
    assert page.locator("#gene").count() == 0
    go(page, search="novel", side="reference")
    page.get_by_text("Search without the filters").click()
    expect(page.locator(".entry")).to_contain_text("gnovel")


def test_an_exact_id_comes_first(page):
    go(page, search="gt1", side="reference", sort="best", prediction=FLAWED)
    assert column(page)[:2] == ["gt1", "gt10"]


def test_the_download_holds_the_whole_list_and_no_formula(page):
    go(page, unit="transcript")
    rows = downloaded(page)
    assert len(rows) == 23
    assert (rows[0]["gene"], rows[0]["strand"]) == (HOSTILE, "minus")
    assert rows[-1]["transcript"] == "'=HYPERLINK(\"x\") 1,'+2"
    slips = {key.removeprefix(f"{FLAWED}:"): value for key, value in rows[1].items() if key.startswith(FLAWED)}
    assert slips == {
        "outcome": "wrong_splicing",
        "relation": "shares_splice_site",
        "identity": "0.4918",
        "closest": "slips",
        "drifted_bases": "30",
    }


def test_users_text_stays_text(page):
    page.fill("[name=search]", HOSTILE)
    page.keyboard.press("Enter")
    assert column(page) == [HOSTILE] * 3
    expect(page.locator("#gene-title")).to_contain_text(HOSTILE)
    expect(page.locator("#gene-in-force")).to_contain_text(HOSTILE)
    expect(page.locator("#accuracy")).to_contain_text("</script><img src:x")
    assert page.locator("img:not([src^='data:'])").count() == 0


def test_drift_is_not_offered_where_it_is_not_scored(browser):
    with opened(browser, reported(REFERENCE, PREDICTIONS[0], "--scope", "transcript_exon")) as page:
        assert "drift" not in page.locator("#gene-filters").text_content().lower()
        assert "drift" not in page.locator("#gene-list").text_content().lower()


# Keys, screens and paper.


def test_the_keyboard_moves_through_the_list_and_the_focus_stays_in_sight(page):
    page.set_viewport_size({"width": 390, "height": 400})
    page.focus("[name=search]")
    page.keyboard.press("Tab")
    steps = [("ArrowDown", "gt0"), ("PageDown", "gt15"), ("ArrowUp", "gt14"), ("ArrowUp", "gt13"), ("End", "lacZ")]
    for key, gene in steps:
        page.keyboard.press(key)
        expect(page.locator(".entry:focus")).to_contain_text(gene)
        expect(page.locator(".entry:focus")).to_be_in_viewport(ratio=0.99)
        expect(page.locator("#gene-title")).to_contain_text(gene)
    page.keyboard.press("Enter")
    assert page.locator("#gene").count() == 0
    expect(page.locator(".entry:focus")).to_contain_text("lacZ")


def test_a_click_draws_the_gene_with_an_axis_and_its_edits_in_words(page):
    page.locator(".entry").nth(1).click()
    expect(page.locator("#gene-title")).to_have_text("gt0, drawn over chr1:1-130 (+)")
    panel = page.locator(".panel").last
    expect(panel.get_by_role("listitem")).to_have_text("1 base extra at 31-31: breaks the frame")
    assert panel.locator(".axis:visible text").all_text_contents() == ["1", "31", "101", "130"]
    mark, extra = (panel.locator(name).bounding_box() for name in (".frame-break text", ".EXTRA"))
    assert mark["x"] + mark["width"] / 2 == pytest.approx(extra["x"] + extra["width"] / 2, abs=2)


@pytest.mark.parametrize(("media", "size"), [("screen", PHONE), ("print", {"width": 700, "height": 1000})])
def test_nothing_is_cut_on_a_phone_or_on_paper(media, size, page):
    page.set_viewport_size(size)
    page.emulate_media(media=media)
    go(page, gene="gt0")
    script = "nodes => Math.max(...nodes.map(node => node.getBoundingClientRect().right))"
    assert page.locator("#genes *:visible").evaluate_all(script) <= size["width"]
    assert page.locator(".entry").nth(1).locator("td:visible").count() == 4
    assert page.locator(".key rect:visible").count() == 3


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("forced", ["none", "active"])
def test_missed_bases_stand_out_in_any_colours(scheme, forced, page):
    def brightness(selector, style):
        script = f"node => getComputedStyle(node).{style}.match(/[0-9.]+/g).slice(0, 3).map(Number)"
        return np.mean(page.locator(selector).first.evaluate(script))

    page.emulate_media(color_scheme=scheme, forced_colors=forced)
    go(page, gene="gt1")
    missed = brightness(".MISSED", "fill")
    assert abs(missed - brightness("body", "backgroundColor")) > 150
    assert abs(missed - brightness(".DRIFT_0", "fill")) > 90


def test_a_deep_locus_is_listed_whole_and_drawn_in_part(browser):
    reads = [Transcript(f"read{i}", [(1, 100 + i)]) for i in range(3000)]
    with opened(browser, reported(write("r", transcripts("g + 1-90")), write("p", reads))) as page:
        go(page, side="predicted", gene="gread2999")
        expect(page.locator("#gene-count")).to_contain_text("of 3,000")
        assert page.locator(".pair").count() == 21
        expect(page.locator("#gene")).to_contain_text("More genes of this locus are not drawn.")


# The page and `show` each draw a gene with code of their own.

THINNEST_PERCENT = 0.35
WIDE_TICK_ROOM = 0.13
READ_PICTURE = """gene => {
  const all = (node, selector) => [...node.querySelectorAll(selector)];
  const texts = (node, selector) => all(node, selector).map(found => found.textContent);
  const readBlock = rect => ({
    text: rect.textContent,
    colour: rect.getAttribute("fill"),
    extent: ["x", "width"].map(key => parseFloat(rect.getAttribute(key))),
  });
  const readPair = pair => ({
    caption: texts(pair, ".caption")[0],
    lanes: all(pair, ".lane").map(lane => all(lane, "rect").map(readBlock)),
    edits: texts(pair, ".edits li, summary"),
  });
  const readPanel = panel => ({
    heading: texts(panel, ".verdict")[0],
    axis: texts(panel, ".axis.wide text"),
    pairs: all(panel, ".pair").map(readPair),
    isoforms: texts(panel, ".isoforms li"),
  });
  return { title: texts(gene, "h3")[0], panels: all(gene, ".panel").map(readPanel) };
}"""


def genes_to_draw(strand, origin):
    """Reference and predicted transcripts, on one strand."""
    many = [(110_001 + 100 * i, 110_030 + 100 * i) for i in range(9)]
    reference = {
        "drifts": [(1, 30), (41, 100), (50_001, 50_030)],
        "one_intron": [(60_001, 60_090), (69_001, 69_030)],
        "split": [(70_001, 70_060), (70_501, 70_560), (78_001, 78_090)],
        "partial": [(80_001, 80_031)],
        "overlooked": [(90_001, 90_030)],
        "many": many,
    }
    predicted = {
        "slips": [(1, 31), (41, 101), (50_001, 50_030)],
        "short": [(60_004, 60_090), (69_001, 69_027)],
        "half1": [(70_001, 70_060), (70_501, 70_560)],
        "half2": [(78_001, 78_090)],
        "longer": [(80_001, 80_033)],
        "invented": [(95_001, 95_030), (95_101, 95_130)],
        "edits": [(a, b + (1 if i == 7 else 3)) for i, (a, b) in enumerate(many)],
    }
    return [
        [
            Transcript(name + strand, [(origin + a, origin + b) for a, b in chain], strand)
            for name, chain in side.items()
        ]
        for side in (reference, predicted)
    ]


def as_on_the_page(picture):
    def lane_as_drawn(lane):
        in_order = sorted(lane.bars, key=lambda block: block.kind)
        return [
            {
                "text": str(block),
                "colour": STRETCH_COLOURS[block.kind],
                "extent": pytest.approx([100 * low, max(100 * (high - low), THINNEST_PERCENT)], abs=1e-6),
            }
            for block, (low, high) in zip(in_order, picture.scale.extents(in_order), strict=True)
        ]

    panels = [
        {
            "heading": f"{panel.title}: {panel.verdict}",
            "axis": [f"{tick.position:,}" for tick in picture.scale.ticks(WIDE_TICK_ROOM)],
            "pairs": [
                {"caption": pair.caption, "lanes": list(map(lane_as_drawn, pair.lanes)), "edits": pair.edits_in_words}
                for pair in panel.pairs
            ],
            "isoforms": panel.isoform_remarks,
        }
        for panel in picture.panels
    ]
    return {"title": picture.title, "panels": panels}


def test_the_page_and_show_draw_each_gene_alike(browser):
    # The minus strand lies beyond what 32 bits can hold.
    plus, minus = genes_to_draw("+", 0), genes_to_draw("-", 5 * 10**9)
    sides = [plus[0] + minus[0], plus[1] + minus[1], []]
    sides[2].append(Transcript("antisense", [(90_011, 90_040)], "-"))
    for seed in range(4):
        reference, predicted = random_annotations(random.Random(seed))
        for number, side in enumerate([reference, predicted, reference[::2]]):
            tag = f"{number}.{seed}."
            sides[number] += [
                t._replace(id=tag + t.id, gene=f"{tag}{t.gene}", sequence=f"{seed}{t.sequence}") for t in side
            ]
    folder = reported(*map(write, "rpq", sides))
    document, table = open_folder(folder)

    kinds, verdicts = set(), set()
    with opened(browser, folder) as page:
        for transcript in sides[0] + sides[1]:
            go(page, search=transcript.id, unit="transcript", gene=transcript.id)
            (picture,), _ = find_genes_in(document, table, transcript.id, None, None)
            assert page.locator("#gene").evaluate(READ_PICTURE) == as_on_the_page(picture), transcript.id
            pairs = [pair for panel in picture.panels for pair in panel.pairs]
            kinds |= {block.kind for pair in pairs for lane in pair.lanes for block in lane.bars}
            verdicts |= {word for panel in picture.panels for word in panel.verdict.split("; ")}
    assert kinds == set(Stretch)
    assert verdicts >= {"right", "split", "wrong splicing", "both ends wrong", "overlooked", "invented"}
