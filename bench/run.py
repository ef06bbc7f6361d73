"""Time Lusine against its peers. docs/performance.md gives the method."""

import argparse
import importlib
import multiprocessing
import os
import pickle
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import lusine as lu
from harness import report
from harness.measure import Result, cpu_time, measure, use_threads
from harness.native import ROOT

SUBJECTS = sorted(path.stem for path in (ROOT / "bench" / "subjects").glob("[a-z]*.py"))
THREAD_VARIABLES = ("LUSINE_THREADS", "NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "POLARS_MAX_THREADS")
THREAD_VARIABLES += ("OPENBLAS_NUM_THREADS", "TI_CPU_MAX_NUM_THREADS")
# Each subject's latest whole run, so that one can be repeated without the rest.
KEPT = ROOT / "build" / "bench" / "results"
FORCED_AVX2 = {
    "LUSINE_ISA": "avx2",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="*", help=f"some of: {', '.join(SUBJECTS)}")
    parser.add_argument("-k", "--rows", default="", help="a pattern for 'NAME INTERFACE'")
    parser.add_argument("--sizes", type=int, nargs="+", help="only the cases of these sizes")
    parser.add_argument("--precision", choices=["float32", "float64"])
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine; one thread")
    parser.add_argument("--write", action="store_true", help="rewrite docs/performance.md")
    parser.add_argument(
        "--build", type=Path, default=ROOT / "build" / "release", help="CMake's build folder"
    )
    options = parser.parse_args()
    if unknown := set(options.subjects) - set(SUBJECTS):
        parser.error(f"no subject named {', '.join(unknown)}")
    if options.write and (options.rows or options.sizes or options.precision or options.cpu_time):
        parser.error("--write takes whole subjects, timed by the clock")
    return options


def run_subject(
    subject: str, options: argparse.Namespace, threads: int, widest_isa: str, earlier: list[Result]
) -> list[Result]:
    """Runs in a process of its own, since most peers fix their threads when they are imported."""
    if threads == 1 and not options.cpu_time:
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    use_threads(threads)
    cases = [
        (row, case)
        for row in importlib.import_module(f"subjects.{subject}").ROWS
        if re.search(options.rows, f"{row.name} {row.interface}")
        for case in row.cases(threads, lu.isa(), is_forced=lu.isa() != widest_isa)
        if case.size in (options.sizes or [case.size])
        and options.precision in (None, case.precision)
    ]
    clock = cpu_time if options.cpu_time else time.perf_counter
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for result in measure(subject, cases, earlier, clock):
            print(report.line(result, widest_isa), flush=True)
    return earlier


def main() -> int:
    options = parse_arguments()
    widest_isa = lu.isa()
    settings = [(1, {})]
    if widest_isa == "avx512":
        settings.append((1, FORCED_AVX2))
    if lu.threads() > 1 and not options.cpu_time:
        settings.append((lu.threads(), {}))

    build = options.build.resolve()
    environment = {
        **os.environ,
        "LUSINE_BENCH_BUILD": str(build),
        "PATH": f"{build}{os.pathsep}{os.environ['PATH']}",
        "NUMBA_CACHE_DIR": str(ROOT / "build" / "bench" / "numba"),
        "JAX_PLATFORMS": "cpu",
        "JAX_ENABLE_X64": "1",
        # Idle threads that spin would slow whichever side has the next turn.
        "OMP_WAIT_POLICY": "passive",
    }
    results: list[Result] = []
    failed = set()
    for subject in options.subjects or SUBJECTS:
        of_subject: list[Result] = []
        for threads, forced in settings:
            os.environ.clear()
            os.environ.update(environment | forced | dict.fromkeys(THREAD_VARIABLES, str(threads)))
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                job = process.submit(run_subject, subject, options, threads, widest_isa, of_subject)
            if error := job.exception():
                print(f"{subject} failed: {error.__cause__ or error}", file=sys.stderr)
                failed.add(subject)
            else:
                of_subject = job.result()
        results += of_subject
        if options.write and subject not in failed:
            KEPT.mkdir(parents=True, exist_ok=True)
            (KEPT / subject).write_bytes(pickle.dumps(of_subject))

    print(report.summary(results))
    if options.write and not failed:
        kept = [KEPT / subject for subject in SUBJECTS if (KEPT / subject).exists()]
        report.write_page([r for file in kept for r in pickle.loads(file.read_bytes())], widest_isa)
    return int(bool(failed) or any(result.differing for result in results))


if __name__ == "__main__":
    sys.exit(main())
