"""Holds each function to the bound that docs/accuracy.md gives it, against mpmath."""

import numpy as np
import pytest

import accuracy


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("row", accuracy.ROWS, ids=lambda row: row.name)
def test_error_is_within_its_bound(row, dtype):
    assert accuracy.worst(row, dtype, count=40) <= row.bound


def test_the_manual_gives_these_bounds():
    table = [line.split(" | ") for line in accuracy.PAGE.read_text("utf-8").splitlines()]
    given = {cells[0].strip("| `"): cells[2:5] for cells in table if cells[0].startswith("| `")}
    for row in accuracy.ROWS:
        double, single, bound = map(float, given[row.name])
        assert max(double, single) <= bound == row.bound
