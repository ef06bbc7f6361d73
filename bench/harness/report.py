"""Judging results against their targets, and showing them as a table and a chart."""

import os
import platform
import re
import subprocess
from importlib import metadata
from pathlib import Path

import numpy as np

from .measure import Result
from .native import ROOT

PAGE = ROOT / "docs" / "performance.md"
CHART = ROOT / "docs" / "images" / "performance.png"
COLUMNS = ("work", "through", "items", "setting", "Lusine", "fastest peer", "times", "limit")
COLUMNS += ("other peers", "target")

# Two timings of the same work differ by up to this much on a quiet machine.
NO_SLOWER = 0.9


def fastest_peer(result: Result) -> str | None:
    return min(result.peers, key=result.peers.__getitem__, default=None)


def speed_up(result: Result, peer: str | None = None) -> float | None:
    peer = peer or fastest_peer(result)
    return result.peers[peer] / result.ours if peer in result.peers else None


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


def bounds(result: Result) -> dict[str, bool]:
    """Whether each bound of the target holds, leaving out those with nothing to compare with."""
    target, found = result.target, {}
    if target.times and (times := speed_up(result, target.peer)):
        found[f"{target.times:g}× {target.peer or 'peer'}"] = times >= target.times
    if target.near_limit and result.limit:
        found[f"{target.near_limit:g}× limit"] = result.ours <= target.near_limit * result.limit
    if target.near_cached and result.cached:
        found[f"{target.near_cached:g}× cached"] = result.ours <= target.near_cached * result.cached
    if target.seconds:
        found[duration(target.seconds)] = result.ours <= target.seconds
    return found


def verdicts(result: Result) -> dict[str, bool]:
    found = {}
    if held := bounds(result):
        met = [bound for bound in held if held[bound]]
        found[met[0] if met else " or ".join(held)] = bool(met)
    if result.alone:
        gain = result.alone / result.ours
        wanted = f"{result.scaling:g}×" if result.scaling else "no loss"
        found[f"{wanted} from threads ({gain:.2f}×)"] = gain >= (result.scaling or NO_SLOWER)
    for peer, error in result.differing.items():
        found[f"the same answer as {peer} (off by {error:.1e})"] = False
    return found


def is_missed(result: Result) -> bool:
    return not all(verdicts(result).values())


def cells(result: Result, widest_isa: str) -> list[str]:
    def each(seconds: float | None) -> str:
        return duration(seconds / result.items) if seconds else ""

    def peer(name: str) -> str:
        return f"{name}{'†' * (name in result.unlike)} {each(result.peers[name])}"

    case = result.case
    setting = [case.precision]
    setting += [case.layout] * (case.layout != "contiguous")
    setting += [f"{case.threads} threads"] * (case.threads > 1)
    setting += [case.isa] * (case.isa != widest_isa)
    ranked = [peer(name) for name in sorted(result.peers, key=result.peers.__getitem__)]
    times = speed_up(result)
    judged = [f"{'met' if met else '**missed**'} {what}" for what, met in verdicts(result).items()]
    return [
        result.name,
        result.interface,
        f"{case.size:,}",
        ", ".join(setting),
        each(result.ours),
        "".join(ranked[:1]),
        "" if times is None else f"{times:.2f}" if times < 10 else f"{times:,.0f}",
        each(result.limit),
        ", ".join(ranked[1:]),
        "; ".join(judged),
    ]


def line(result: Result, widest_isa: str) -> str:
    """A result as it is printed during a run."""
    name, interface, size, setting, ours, peer, times, limit, others, judged = cells(
        result, widest_isa
    )
    return (
        f"{name:24} {interface:7} {size:>10} {setting:20} {ours:>8}  {peer:26} {times:>6}  "
        f"{limit and 'limit ' + limit:14} {judged.replace('*', '')}{others and '  | ' + others}"
    )


def summary(results: list[Result]) -> str:
    judged = [result for result in results if verdicts(result)]
    missed = sum(map(is_missed, judged))
    text = f"Of {len(judged)} cases with a target, {len(judged) - missed} meet it."
    if ratios := [times for result in results if (times := speed_up(result))]:
        text += f" The median case is {np.median(ratios):.1f} times as fast as its fastest peer,"
        text += f" and {sum(times < 1 for times in ratios)} are slower than it."
    skipped = {peer: why for result in results for peer, why in result.skipped.items()}
    if skipped:
        text += " Skipped: " + ", ".join(f"{peer} ({why})" for peer, why in skipped.items()) + "."
    return text


def machine(widest_isa: str) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    compiler = subprocess.check_output([os.environ.get("CC", "cc"), "--version"], text=True)
    installed = {found.name.lower(): found.version for found in metadata.distributions()}
    peers = ("numpy", "scipy", "quaternionic", "numpy-quaternion", "splines", "numba", "jax")
    peers += ("warp-lang", "taichi", "polars")
    versions = ", ".join(f"{name} {installed[name]}" for name in peers if name in installed)
    return (
        f"Measured on {model[1] if model else platform.machine()} with {widest_isa} and "
        f"{len(os.sched_getaffinity(0))} cores; {compiler.splitlines()[0]}; "
        f"Python {platform.python_version()}, {versions}."
    )


def table(results: list[Result], widest_isa: str) -> str:
    first_seen = list(dict.fromkeys((result.name, result.interface) for result in results))
    ordered = sorted(results, key=lambda result: first_seen.index((result.name, result.interface)))
    rows = [COLUMNS, ["---"] * len(COLUMNS), *(cells(result, widest_isa) for result in ordered)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def draw_chart(results: list[Result], path: Path) -> None:
    from matplotlib.figure import Figure

    raced = [result for result in results if result.peers]
    groups = list(dict.fromkeys(f"{result.subject}, {result.interface}" for result in raced))
    figure = Figure(figsize=(8, 1.6 + 0.42 * len(groups)), layout="constrained")
    axes = figure.add_subplot(xscale="log")
    bands = [
        ("up to 100 items", 0, 100, "#e69f00"),
        ("up to 100,000", 100, 100_000, "#0072b2"),
        ("more", 100_000, np.inf, "#009e73"),
    ]
    jitter = np.random.default_rng(0)
    for offset, (label, above, most, colour) in zip((-0.24, 0, 0.24), bands, strict=True):
        band = [result for result in raced if above < result.case.size <= most]
        places = [groups.index(f"{result.subject}, {result.interface}") for result in band]
        heights = np.add(places, offset + jitter.uniform(-0.08, 0.08, len(band)))
        ratios = [speed_up(result) for result in band]
        axes.scatter(ratios, heights, s=16, color=colour, alpha=0.7, linewidths=0, label=label)
    for place in range(0, len(groups), 2):
        axes.axhspan(place - 0.5, place + 0.5, color="0.96", zorder=0)
    axes.axvline(1, color="0.2", linewidth=1, label="level with the peer")
    axes.axvline(2, color="0.2", linewidth=1, linestyle=":", label="twice as fast")
    axes.set_yticks(range(len(groups)), groups)
    axes.set_ylim(len(groups) - 0.5, -0.5)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.xaxis.set_minor_formatter("")
    axes.set_xlabel("Lusine's speed over the fastest peer's, one dot a case")
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
    figure.legend(loc="outside upper center", ncols=5, frameon=False, fontsize="small")
    figure.savefig(path, dpi=130)


def heading(subject: str) -> str:
    return subject.capitalize().replace("_in_c", " in C")


def write_page(results: list[Result], widest_isa: str) -> None:
    """Replaces the page from its heading "Results" on."""
    parts = [PAGE.read_text().partition("## Results")[0] + "## Results"]
    parts += [machine(widest_isa), summary(results)]
    parts.append(f"![Speed over the fastest peer, for every case](images/{CHART.name})")
    for subject in dict.fromkeys(result.subject for result in results):
        of_subject = [result for result in results if result.subject == subject]
        parts += [f"### {heading(subject)}", table(of_subject, widest_isa)]
    draw_chart(results, CHART)
    PAGE.write_text("\n\n".join(parts) + "\n")
