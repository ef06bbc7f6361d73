"""What `cmake --install` gives, as an outside project uses it."""

import os
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CONSUMER = ROOT / "tests" / "install" / "consumer"
ANSWER = "1.000000000 1.000000000\n"
STRICT = ("-Wall", "-Wextra", "-Werror")


@pytest.fixture(scope="module")
def prefix(run, tmp_path_factory):
    """Moved after installing, so that no path is baked in."""
    build, folder = ROOT / "build" / "c", tmp_path_factory.mktemp("prefix")
    options = ["-DCMAKE_INSTALL_LIBDIR=lib", *os.environ.get("CMAKE_ARGS", "").split()]
    run("cmake", "-S", ROOT, "-B", build, "-G", "Ninja", *options)
    run("cmake", "--build", build)
    run("cmake", "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_shared_library_exports_the_public_functions_and_no_more(run, prefix):
    exported = run("nm", "-D", "--defined-only", "-j", prefix / "lib" / "liblusine.so").split()
    headers = "".join(path.read_text() for path in (prefix / "include" / "lusine").iterdir())
    assert set(exported) == set(re.findall(r"^LU_API [^(;]*?(lu_\w+)\(", headers, re.MULTILINE))


def test_the_static_library_defines_only_its_own_names(run, prefix):
    listing = run("nm", "--defined-only", "--extern-only", prefix / "lib" / "liblusine.a")
    # Weak symbols are the C++ library's inline functions, which cannot clash.
    names = re.findall(r"^\w+ [^WVu] (\S+)$", listing, re.MULTILINE)
    assert "lu_rotate" in names
    assert [name for name in names if not name.startswith("lu_")] == []


@pytest.mark.parametrize("compiler", ["gcc -xc -std=c11", "g++ -xc++", "clang++ -xc++ -std=c++11"])
def test_each_header_stands_alone(run, prefix, compiler):
    for header in (prefix / "include" / "lusine").iterdir():
        words = [*compiler.split(), *STRICT, "-fsyntax-only", f"-I{prefix / 'include'}", "-"]
        run(*words, input=f"#include <lusine/{header.name}>\n")


def test_find_package(run, prefix, tmp_path):
    source = shutil.copytree(CONSUMER, tmp_path / "consumer")
    run("cmake", "-S", source, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "with_shared") == run(tmp_path / "with_static") == ANSWER


@pytest.mark.parametrize(("compiler", "is_static"), [("cc", False), ("c++", False), ("cc", True)])
def test_pkg_config(run, prefix, tmp_path, compiler, is_static):
    paths = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    environment = os.environ | paths
    static = ["--static"] * is_static
    flags = run("pkg-config", "--cflags", "--libs", *static, "lusine", env=environment).split()
    run(compiler, *STRICT, *static, CONSUMER / "main.c", *flags, "-o", tmp_path / "main")
    assert run(tmp_path / "main", env=environment) == ANSWER


def test_the_command_is_installed(run, prefix):
    assert run(prefix / "bin" / "lusine", "--version").startswith("lusine ")
