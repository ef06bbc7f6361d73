import os
import subprocess
import sys

import pytest

import lusine as lu


def run(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_threads_can_be_set_and_restored():
    default = lu.threads()
    lu.set_threads(default % 5 + 1)
    assert lu.threads() == default % 5 + 1
    lu.set_threads(None)
    assert lu.threads() == default


@pytest.mark.parametrize("count", [0, -1, 257, 10**30])
def test_a_bad_number_of_threads_is_refused(count):
    with pytest.raises(ValueError, match="from 1 to 256"):
        lu.set_threads(count)


def test_the_instruction_set_can_be_set_and_restored():
    default = lu.isa()
    lu.set_isa("scalar")
    assert lu.isa() == "scalar"
    with pytest.raises(ValueError, match=r"'mmx'.*avx2"):
        lu.set_isa("mmx")
    lu.set_isa(None)
    assert lu.isa() == default


def test_the_environment_sets_both():
    code = "import lusine as lu; print(lu.threads(), lu.isa())"
    assert run(code, LUSINE_THREADS="3", LUSINE_ISA="scalar").stdout == "3 scalar\n"


@pytest.mark.parametrize("variable", ["LUSINE_THREADS", "LUSINE_ISA"])
def test_a_bad_variable_is_named(variable):
    assert f"{variable} is 'many'" in run("import lusine", **{variable: "many"}).stderr


def test_importing_loads_nothing_heavy():
    code = (
        "import sys, numpy; old = set(sys.modules); import lusine; print(*set(sys.modules) - old)"
    )
    added = run(code).stdout.split()
    assert "lusine._lusine" in added
    assert not {"matplotlib", "scipy", "lusine.plot", "lusine.kernels"} & set(added)
