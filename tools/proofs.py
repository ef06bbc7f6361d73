"""Run the proof pages' cells. MkDocs loads this as a hook, to show what they print and plot."""

import base64
import contextlib
import io
import re
from pathlib import Path
from typing import Any
from unittest import mock

import matplotlib.pyplot as plt

ROOT = Path(__file__).resolve().parent.parent
PAGES = sorted(page for page in (ROOT / "docs" / "laws").glob("*.md") if page.stem != "index")
CELL = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def included_files(page: Path) -> list[str]:
    """Return the paths, within laws/, of the files that a page shows."""
    return re.findall(r'^--8<-- "laws/(.*)"$', page.read_text("utf-8"), re.MULTILINE)


def run(markdown: str, name: str, draw: bool = False) -> str:
    """Return the page with each cell's output after it. A proof that fails raises its error."""
    plt.switch_backend("Agg")
    scope: dict[str, Any] = {"__name__": "__main__"}
    pictures: list[str] = []

    def show() -> None:
        if draw:
            picture = io.BytesIO()
            plt.savefig(picture, format="png", dpi=90, bbox_inches="tight")
            data = base64.b64encode(picture.getvalue()).decode()
            pictures.append(f"\n\n![The cell's plot](data:image/png;base64,{data})")
        plt.close("all")

    def run_cell(cell: re.Match[str]) -> str:
        pictures.clear()
        padding = "\n" * markdown.count("\n", 0, cell.start(1))  # So that errors give the line.
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(padding + cell[1], name, "exec"), scope)
        output = f"\n\n```text\n{printed.getvalue()}```" if printed.getvalue() else ""
        return cell[0] + output + "".join(pictures)

    try:
        with mock.patch.object(plt, "show", show):
            return CELL.sub(run_cell, markdown)
    finally:
        plt.close("all")


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    path = page.file.src_uri
    return run(markdown, path, draw=True) if path.startswith("laws/") else markdown
