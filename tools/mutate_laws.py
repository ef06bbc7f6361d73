"""Show that the proofs can fail: spoil each law in turn, and see its page reject it.

A mutant is a copy of the law's folder, with one sign flipped or one constant changed, run as a
user's file. Only the laws that lead to the change are compiled again, and a page stops at its first
failure.
"""

import argparse
import contextlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import proofs
from lusine import CompileError, trait_run

LAWS = proofs.ROOT / "laws"
FUNCTION = re.compile(r"^\w[^\n(=]* (\w+)\([^{]*\)\s*(\{.*?^\})", re.MULTILINE | re.DOTALL)

# Comments, types and the conditions of `if`, which mostly choose between two paths that agree.
LEFT_ALONE = re.compile(r"//.*|\bif \(.*?\) (?=return|\{|[\w.]+ [-+*]?= )|(?<=\w)<[^\n]*?>")

# What is replaced by what, the most telling first.
CHANGES = [
    (r"(?<= )\+(?=[ =])", "-"),
    (r"(?<= )-(?=[ =])", "+"),
    (r"(?<=[( ])-(?=[\w(])", ""),
    (r"(?<![\w.])\d+\.\d+(?![\w.])", r"(\g<0> + 0.25)"),
    (r"(?<= )(?=derivative\()", "-"),
    (r"(?<=return )(?=[\w(])", "-"),
    (r"(?<=\) )/(?= )", "*"),
    (r"(?<= )\*(?= )", "* -"),
    (r"(?<=\.)x\b", "y"),
    (r"(?<=\w\()(?=[a-z])", "-"),
]


@dataclass(frozen=True)
class Mutant:
    path: Path
    function: str
    text: str
    place: str


def mutants_of(path: Path, function: re.Match[str]) -> Iterator[Mutant]:
    text, start = function.string, function.start(2)
    body = LEFT_ALONE.sub(lambda hidden: "_" * len(hidden[0]), function[2])
    for pattern, replacement in CHANGES:
        # From the end, where the result is made.
        for site in reversed(list(re.finditer(pattern, body))):
            before = text[: start + site.start()] + site.expand(replacement)
            changed = before + text[start + site.end() :]
            line = before.count("\n")
            place = f"{path.relative_to(LAWS)}:{line + 1}: {changed.splitlines()[line].strip()}"
            yield Mutant(path, function[1], changed, place)


def as_own_file(mutant: Mutant) -> str:
    """Return the mutant's whole folder as one file, in a namespace of its own."""
    paths = sorted(mutant.path.parent.glob("*.trait"))
    text = "".join(
        mutant.text if path == mutant.path else path.read_text("utf-8") for path in paths
    )
    text = re.sub(r"^namespace .*|//.*", "", text, flags=re.MULTILINE)
    folders = "|".join(folder.name for folder in LAWS.iterdir())
    return "namespace mutant;\n" + re.sub(
        rf"(?<![\w.])({folders})\.(?=\w{{2,}})", r"lusine.\1.", text
    )


def callers(text: str, name: str) -> set[str]:
    """Return the function and all that lead to it."""
    calls = {found[1]: set(re.findall(r"(\w+)\(", found[2])) for found in FUNCTION.finditer(text)}
    reached = {name}
    while more := {caller for caller in calls if calls[caller] & reached} - reached:
        reached |= more
    return reached


@contextlib.contextmanager
def in_place_of_the_library(mutant: Mutant, folder: Path) -> Iterator[None]:
    text, own, run_law = as_own_file(mutant), folder / "mutant.trait", trait_run.law
    own.write_text(text, "utf-8")
    affected = callers(text, mutant.function)

    def law(path: str, name: str, /, *precision: str, **arguments: Any) -> Any:
        is_affected = (LAWS / path).parent == mutant.path.parent and name in affected
        return run_law(own if is_affected else path, name, *precision, **arguments)

    with mock.patch.object(trait_run, "law", law):
        yield


def verdict(page: Path, mutant: Mutant, folder: Path) -> str:
    try:
        with in_place_of_the_library(mutant, folder), np.errstate(all="ignore"):
            proofs.run(page.read_text("utf-8"), str(page))
    except CompileError:
        return "refused"
    except (AssertionError, np.linalg.LinAlgError):
        return "rejected"
    return "ACCEPTED"


def verdicts(page: Path, folder: Path, every_change: bool) -> Iterator[str]:
    for path in (LAWS / name for name in proofs.included_files(page)):
        for function in FUNCTION.finditer(path.read_text("utf-8")):
            tried = False
            for mutant in mutants_of(path, function):
                # A change that the compiler refuses says nothing about the page.
                if (found := verdict(page, mutant, folder)) != "refused":
                    tried = True
                    yield f"{found} by {page.name}: {mutant.place}"
                    if not every_change:
                        break
            if not tried:
                yield f"UNTRIED: no change to {function[1]} in {path.name} compiles"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", help="such as step; by default all of them")
    parser.add_argument("--all", action="store_true", help="try every change, not one a function")
    options = parser.parse_args()
    pages = [page for page in proofs.PAGES if page.stem in (options.pages or [page.stem])]
    if unknown := set(options.pages) - {page.stem for page in pages}:
        parser.error(f"no page named {', '.join(unknown)}")

    rejected = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LUSINE_CACHE"] = os.path.join(folder, "cache")
        for page in pages:
            proofs.run(page.read_text("utf-8"), str(page))
            for line in verdicts(page, Path(folder), options.all):
                print(line, flush=True)
                rejected.append(line.startswith("rejected"))
    print(f"{sum(rejected)} of {len(rejected)} mutants rejected")
    sys.exit(not all(rejected))


if __name__ == "__main__":
    main()
