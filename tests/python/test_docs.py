"""Runs the examples of the README and the manual.

A page's blocks run in order, in one folder that starts with only a copy of examples/. Its `python`
blocks share a scope, its `sh` blocks go to bash, and a `c` block with a `main` is built and run.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import matplotlib
import pytest

matplotlib.use("Agg")

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BUILD = Path(os.environ.get("LUSINE_BUILD", ROOT / "build" / "release"))
BLOCK = re.compile(r"^```(python|sh|c)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_c(code):
    Path("example.c").write_text(code)
    headers = [f"-I{ROOT / 'include'}", f"-I{BUILD / 'generated'}"]
    library = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-llusine", "-lm"]
    compiler = [os.environ.get("CC", "cc"), "-Wall", "-Werror"]
    subprocess.run([*compiler, *headers, "example.c", *library, "-o", "example"], check=True)
    subprocess.run(["./example"], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text, scope = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if language == "python":
            padding = "\n" * text.count("\n", 0, block.start(2))  # So that errors give the line.
            exec(compile(padding + code, str(page), "exec"), scope)
        elif language == "sh":
            subprocess.run(["bash", "-euc", code], check=True)
        elif "main(" in code:
            run_c(code)
