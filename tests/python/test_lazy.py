"""The elementwise functions leave Dask and xarray arrays lazy, and give the bits of one process."""

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from dask.distributed import Client, LocalCluster
from test_elementwise import FUNCTIONS, Q, V, assert_same, inputs

import lusine as lu


@pytest.fixture
def never_computes():
    def refuse(*arguments, **options):
        raise AssertionError("something was computed")

    with dask.config.set(scheduler=refuse):
        yield


def now(lazy):
    return lazy.compute(scheduler="synchronous")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_dask_chunked_along_every_axis(name, never_computes):
    function, *items = FUNCTIONS[name]
    arrays = inputs(items, (5,), np.float32)
    lazy = function(*(da.from_array(array, chunks=2 + i) for i, array in enumerate(arrays)))
    want = function(*arrays)
    assert (lazy.shape, lazy.dtype) == (want.shape, want.dtype)
    assert lazy.numblocks[0] > 1
    assert_same(now(lazy), want)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_xarray_keeps_its_labels(name, never_computes):
    function, *items = FUNCTIONS[name]
    arrays = inputs(items, (6,))
    time = {"time": np.arange(6) / 10}
    labelled = [xr.DataArray(x, time, ["time", "c", "d"][: x.ndim]) for x in arrays]
    assert_same(function(*labelled).values, function(*arrays))

    lazy = function(*(array.chunk(time=3) for array in labelled))
    assert lazy.chunksizes["time"] == (3, 3)
    assert lazy.time.equals(labelled[0].time)
    assert_same(now(lazy).values, function(*arrays))


def test_dask_beside_arrays_and_numbers(never_computes):
    q, w = inputs([Q, V], (3, 8), np.float32)
    lazy = da.from_array(q, chunks=(2, 3, 4))
    assert_same(now(lu.step(lazy, w[0], 0.1)), lu.step(q, w[0], 0.1))
    assert_same(now(lu.rotate(lazy, [1, 2, 3])), lu.rotate(q, [1, 2, 3]))
    assert_same(now(lu.from_euler("zx", lazy[..., :2])), lu.from_euler("zx", q[..., :2]))
    assert_same(now(lu.from_euler("z", lazy)), lu.from_euler("z", q))
    with pytest.raises(ValueError, match="length 3"):
        lu.rotate(lazy, lazy)
    with pytest.raises(TypeError, match="out cannot be given"):
        lu.normalize(lazy, out=q)


def test_xarray_matches_dimensions_by_name():
    q = xr.DataArray(lu.random(5, 1), {"part": list("xyzw")}, ["time", "part"])
    v = xr.DataArray(np.eye(2, 3), dims=["marker", "space"])
    turned = lu.rotate(q, v)
    assert turned.dims == ("time", "marker", "space")
    assert_same(turned.values, lu.rotate(q.values[:, None], v.values))
    assert lu.rotate(q, [1, 0, 0]).dims == ("time", "xyz")
    assert lu.to_matrix(q).dims == ("time", "row", "column")
    assert "part" not in lu.to_wxyz(q).coords
    assert_same(lu.from_euler("z", lu.angle(q)).values, lu.from_euler("z", lu.angle(q.values)))


def test_a_data_frame_is_an_array_of_its_rows():
    q = lu.random(5, 1)
    assert_same(lu.to_rotvec(pd.DataFrame(q)), lu.to_rotvec(q))


def test_a_cluster_gives_the_same_bits():
    def work(q, w):
        return lu.to_euler("ZYX", lu.slerp(q, lu.step(q, w, 0.5, frame="body"), 0.25))

    q, w = inputs([Q, V], (10_000,))
    cluster = LocalCluster(
        2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster) as client:
        assert_same(work(da.from_array(q, (1500, 2)), da.from_array(w, 4000)).compute(), work(q, w))
        assert_same(client.submit(lu.rotate, q, w).result(), lu.rotate(q, w))
