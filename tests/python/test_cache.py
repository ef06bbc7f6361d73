"""The C compiler and the compile cache."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from lusine import trait_run

TEXT = "struct { float x; } a; void main() { a.x = a.x + 7.0; }"
SCRIPT = f"""
from lusine import trait_run
program = trait_run.Program([], {TEXT!r}, {{}})
program.run("main")
assert program.load("a", "x") == 7
"""


class Setup:
    """An empty cache, and a C compiler that counts its runs."""

    def __init__(self, folder):
        self.cache, self.log, self.compiler = folder / "a/cache", folder / "log", folder / "my cc"
        self.install()

    def install(self, first=""):
        real = shutil.which("cc")
        self.compiler.write_text(f'#!/bin/sh\necho >> "{self.log}"\n{first}\nexec {real} "$@"\n')
        self.compiler.chmod(0o755)

    def compiles(self):
        return len(self.log.read_text())

    def entries(self):
        return sorted(self.cache.iterdir())


@pytest.fixture
def setup(tmp_path, monkeypatch):
    made = Setup(tmp_path)
    monkeypatch.setenv("LUSINE_CACHE", str(made.cache))
    monkeypatch.setenv("CC", str(made.compiler))
    return made


def result(text=TEXT, precision="single"):
    program = trait_run.Program([], text, {}, precision)
    program.run("main")
    return program.load("a", "x")


def test_only_new_content_is_compiled(setup):
    assert result() == result() == result("// A comment.\n" + TEXT) == 7
    assert setup.compiles() == 1
    assert result(TEXT.replace("7", "8")) == 8
    assert result(precision="double") == 7
    setup.install("# A new version.")
    assert result() == 7
    assert setup.compiles() == len(setup.entries()) == 4


def test_the_cache_is_private(setup):
    result()
    (entry,) = setup.entries()
    assert (setup.cache.stat().st_mode | entry.stat().st_mode) & 0o077 == 0
    entry.chmod(0o666)
    assert result() == 7
    assert setup.compiles() == 2


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:3000], lambda b: b[:4100] + bytes([b[4100] ^ 1]) + b[4101:]],
    ids=["empty", "cut", "one bit"],
)
def test_a_damaged_entry_is_rebuilt_and_harms_no_running_program(setup, damage):
    running = trait_run.Program([], TEXT, {})
    (entry,) = setup.entries()
    entry.write_bytes(damage(entry.read_bytes()))
    running.run("main")
    assert running.load("a", "x") == result() == result() == 7
    assert setup.compiles() == 2


def test_an_entry_under_another_name_is_not_used(setup):
    result()
    result(TEXT.replace("7", "8"))
    first, second = setup.entries()
    shutil.copy(first, second)
    assert (result(), result(TEXT.replace("7", "8"))) == (7, 8)


def test_eight_processes_at_once(setup):
    processes = [subprocess.Popen([sys.executable, "-c", SCRIPT]) for _ in range(8)]
    assert [process.wait() for process in processes] == [0] * 8
    assert len(setup.entries()) == 1


def test_a_process_killed_while_compiling_leaves_no_entry(setup, monkeypatch):
    setup.install('if [ "$DIE" ]; then kill -9 $PPID; exit; fi')
    run = subprocess.run([sys.executable, "-c", SCRIPT], env={**os.environ, "DIE": "1"})
    assert run.returncode == -signal.SIGKILL
    assert result() == 7
    assert setup.compiles() == 2

    # In time a later build clears away both the wreck and the entry, but nothing of the user's.
    (setup.cache / "notes.so").touch()
    for path in setup.entries():
        os.utime(path, (0, 0))
    assert result(TEXT.replace("7", "8")) == 8
    assert [path.suffix for path in setup.entries()] == [".so", ".so"]
    assert (setup.cache / "notes.so").exists()


def test_a_folder_that_others_may_write_to_still_serves(setup):
    setup.cache.mkdir(parents=True)
    setup.cache.chmod(0o775)
    assert result() == result() == 7
    assert setup.compiles() == len(setup.entries()) == 1


def test_programs_run_without_a_cache(setup, tmp_path, monkeypatch):
    monkeypatch.delenv("LUSINE_CACHE")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(setup.compiler))  # Not even root can make a folder in a file.
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    assert result() == 7
    assert not list((tmp_path / "tmp").iterdir())


def test_cc_may_have_flags_but_meets_no_shell(setup, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "cc -ffast-math")
    assert result() == 7
    monkeypatch.setenv("CC", f"cc ; touch {tmp_path}/shell")
    with pytest.raises(OSError, match="gave no code"):
        result()
    assert not (tmp_path / "shell").exists()


@pytest.mark.parametrize("compiler", ["no-such-compiler", "false", "true"])
def test_without_a_compiler_the_message_says_what_to_install(setup, monkeypatch, compiler):
    monkeypatch.setenv("CC", compiler)
    with pytest.raises(OSError, match="Install GCC or Clang"):
        result()
