"""Runs the proof pages of docs/laws, and checks that no public law lacks one."""

import re

import pytest

import proofs

LAWS = proofs.ROOT / "laws"


@pytest.mark.parametrize("page", proofs.PAGES, ids=lambda page: page.stem)
def test_the_proofs_hold(page):
    text = page.read_text("utf-8")
    assert re.search(r"^## (Reference|Curve|Limit|Invariant)", text, re.MULTILINE)
    assert "**Source:**" in text
    assert all((LAWS / path).is_file() for path in proofs.included_files(page))
    assert "```text" in proofs.run(text, str(page)).replace(text, "")


def test_each_public_law_is_on_a_page():
    shown = {LAWS / path for page in proofs.PAGES for path in proofs.included_files(page)}
    public = {path for path in LAWS.rglob("*.trait") if "// @public" in path.read_text("utf-8")}
    assert public
    assert public <= shown


@pytest.mark.parametrize(
    "claim", ["within('', [0, 2], 1)", "within('', float('nan'), 1)", "holds('', [1, 0])"]
)
def test_a_false_claim_fails_its_page(claim):
    with pytest.raises(AssertionError):
        proofs.run(f"```python\nfrom lusine.kernels import proof\nproof.{claim}\n```", "page")


def test_the_site_shows_what_a_cell_prints_and_plots():
    cell = "import matplotlib.pyplot as plt\nprint('seen')\nplt.plot([1, 2])\nplt.show()"
    page = proofs.run(f"```python\n{cell}\n```", "page", draw=True)
    assert "```text\nseen\n```" in page
    assert "data:image/png" in page
