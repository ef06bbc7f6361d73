"""`lusine check` and `lusine emit`. Random programs are emitted in test_random_programs.py."""

import ctypes
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from lusine import trait_run

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Wpedantic", "-Werror"]

HOSTILE = r"""// A comment that would swallow a line \
struct class { float double; vector<float, 2> NULL; int errno; bool size_t; };
struct { class class; class INFINITY; float work; } union;
lattice<class, 1> program(spacing = 1 m, boundary = periodic);
// */ #error ??/
float sqrt(float register, float t1, float result, float fma) { return register * t1 + result; }
float a_b(float x) { return x; }
class static(class switch) { return switch; }
void main() {
  program.double = program.double[1] + union.class.double;
  union.work = sum(program.double);
}
void nothing() {}
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lusine(*words):
    return subprocess.run(["lusine", *map(str, words)], capture_output=True, text=True)


def emit(*words):
    run = lusine("emit", *words)
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.parametrize("path", sorted(EXAMPLES.rglob("*.trait")), ids=lambda path: path.name)
def test_examples_check_and_build_alone(path):
    assert (lusine("check", path).returncode, lusine("check", path).stderr) == (0, "")
    emit(path, "-o", "out.c")
    subprocess.run(["cc", "-std=c99", *STRICT, "-c", "out.c"], check=True)
    needed = subprocess.check_output(["nm", "-u", "out.o"], text=True).split()[1::2]
    assert not [name for name in needed if re.search("alloc|lu_|printf", name)]


def test_check_prints_errors_as_editors_read_them():
    Path("bad.trait").write_text("float<m> a(float<s> t) { return t; }\nfloat b() { return c; }\n")
    run = lusine("check", "bad.trait")
    assert (run.returncode, run.stdout) == (1, "")
    assert re.findall(r"^bad\.trait:(\d):\d+: error: ", run.stderr, re.MULTILINE) == ["1", "2"]


def test_check_finds_what_only_lowering_shows():
    Path("bad.trait").write_text(
        "struct s { int n; }; lattice<s, 1> a(spacing = 1 m, boundary = wall);\n"
        "int count(int n) { var c = 0; for (int i = 0; i < n; i++) { c += i; } return c; }\n"
        "void main() { a.n = count(a.n); }\n"
    )
    run = lusine("check", "bad.trait")
    assert run.returncode == 1
    assert re.match(r"bad\.trait:\d:\d+: error: ", run.stderr)


def test_check_reads_a_file_that_has_a_library_laws_path():
    Path("kinematics").mkdir()
    Path("kinematics/rotate.trait").write_text("float broken(")
    assert lusine("check", "kinematics/rotate.trait").returncode == 1


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["check"], 2),
        (["check", "missing.trait"], 1),
        (["check", "."], 1),
        (["emit", "kinematics/rotate.trait"], 2),
        (["emit", "kinematics/rotate.trait", "-o", 'a".c'], 2),
        (["emit", "kinematics/rotate.trait", "-o", "a.c", "--precision", "half"], 2),
        (["emit", "missing.trait", "-o", "a.c"], 1),
    ],
)
def test_bad_calls_write_nothing(words, status):
    run = lusine(*words)
    assert run.returncode == status
    assert run.stderr
    assert not list(Path().iterdir())


def test_no_name_or_comment_breaks_the_c():
    folder = Path("a*/")
    folder.mkdir()
    (folder / "1 x.trait").write_text(HOSTILE)
    emit(folder / "1 x.trait", "-o", "1 x.c")
    for compiler in filter(shutil.which, ["cc", "clang"]):
        subprocess.run([compiler, "-std=c99", *STRICT, "-c", "1 x.c"], check=True)
    subprocess.run(["c++", *STRICT, "-fsyntax-only", "-x", "c++", "1 x.h"], check=True)
    trait_run.Program([folder / "1 x.trait"], "", {"program": 3}).run("main")


@pytest.mark.parametrize("precision", ["single", "double"])
def test_an_emitted_law_gives_the_same_bits_under_default_flags(precision):
    path = EXAMPLES / "cortex_m4" / "gyro.trait"
    emit(path, "-o", "gyro.c", "--precision", precision)
    flags = ["-O3", "-march=native", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "gyro.c", "-lm", "-o", "gyro.so"], check=True)
    integrate = ctypes.CDLL(str(Path("gyro.so").resolve())).gyro_integrate
    rng = np.random.default_rng(4)
    q = rng.normal(size=(500, 4)).astype(precision)
    q[::2] /= np.linalg.norm(q[::2], axis=1, keepdims=True)
    reading = (rng.normal(size=(500, 3)) * 10 ** rng.uniform(-3, 9, (500, 1))).astype(precision)
    bias, got = np.array([0.1, 0, -0.2], precision), np.empty_like(q)
    period = np.ctypeslib.as_ctypes_type(precision)(2.5)
    for i in range(len(q)):
        integrate(q[i].ctypes, reading[i].ctypes, bias.ctypes, period, got[i].ctypes)
    arguments = {"orientation": q, "reading": reading, "bias": bias, "period": 2.5}
    assert got.tobytes() == trait_run.law(path, "integrate", precision, **arguments).tobytes()


def test_the_firmware_works_on_this_machine():
    emit(EXAMPLES / "cortex_m4" / "gyro.trait", "-o", "gyro.c")
    firmware = EXAMPLES / "cortex_m4" / "firmware.c"
    subprocess.run(["cc", "-I.", firmware, "gyro.c", "-lm", "-o", "firmware"], check=True)
    subprocess.run(["./firmware"], check=True)


@pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="needs Arm's GCC")
def test_the_firmware_builds_for_a_cortex_m4():
    shutil.copytree(EXAMPLES / "cortex_m4", "board")
    subprocess.run(["make", "-s", "-C", "board"], check=True)
    code = subprocess.check_output(["arm-none-eabi-objdump", "-d", "board/firmware.elf"], text=True)
    assert "vfma.f32" in code
    assert "malloc" not in code
