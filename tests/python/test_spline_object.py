"""What goes into a Spline, what comes out of it, and what it refuses."""

import copy
import datetime
import doctest
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from spline_keys import AXIS, METHODS, about_axis, apart, harsh, norm, wander

import lusine as lu

T, Q = wander(0, 6)
AT = np.linspace(T[0], T[-1], 24)


def quantities(s):
    return s, s.velocity, s.acceleration


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


def test_examples_in_the_docstrings():
    runner = doctest.DocTestRunner()
    for item in (
        lu.Spline,
        lu.Spline.velocity,
        lu.Spline.acceleration,
        lu.Spline.constant_speed,
        lu.unflip,
    ):
        test = doctest.DocTestParser().get_doctest(item.__doc__, {"lu": lu}, item.__name__, None, 0)
        assert test.examples
        assert runner.run(test).failed == 0


@pytest.mark.parametrize("shape", [(), (0,), (1,), (24,), (2, 3, 4), (3, 0)])
def test_results_keep_the_shape_of_the_times(shape):
    at = np.resize(AT, shape)
    for sample, width in zip(quantities(lu.Spline(T, Q)), (4, 3, 3), strict=True):
        assert sample(at).shape == (*shape, width)
        assert_array_equal(sample(at).reshape(-1, width), sample(at.ravel()))


def test_times_of_any_type_and_layout():
    s = lu.Spline(T, Q)
    wanted = s(np.array([3.0, 4.0]))
    for at in [3, 4], (3.0, 4.0), range(3, 5), np.float32([3, 4]), np.array([3, 4], ">f8"):
        assert_array_equal(s(at), wanted)
    assert_array_equal(s(np.array([4.0, 0, 3.0])[::-2]), wanted)
    for at in 3, 3.0, np.int8(3), np.float32(3), np.array(3.0):
        assert_array_equal(s(t=at), wanted[0])


def test_keys_of_any_length_sign_and_layout():
    scales = np.array([[1], [-2], [1e-200], [-1e200], [0.999], [3]])
    table = np.column_stack([T, Q * scales])
    table.flags.writeable = False
    assert norm(lu.Spline(table[:, 0], table[:, 1:])(AT) - lu.Spline(T, Q)(AT)).max() < 2e-15


def test_float32_keys_give_float32():
    narrow = Q.astype(np.float32)
    s, wide = lu.Spline(T, narrow), lu.Spline(T, narrow.astype(np.float64))
    for ours, wanted in zip(quantities(s), quantities(wide), strict=True):
        assert ours(AT).dtype == ours(AT[0]).dtype == s.q.dtype == np.float32
        assert_array_equal(ours(AT), wanted(AT).astype(np.float32))
    assert lu.Spline([0, 1], [[0, 0, 0, 1], [0, 1, 0, 1]])(0.5).dtype == np.float64


@pytest.mark.parametrize("method", METHODS)
def test_same_bits_in_any_order_on_any_instruction_set_and_threads(method):
    t, q = harsh(1, 2500)
    t[1000:] += 1e7  # Most keys then share a few buckets of the index.
    rng = np.random.default_rng(1)
    at = np.sort(
        np.concatenate([t, rng.uniform(t[0], t[9], 3000), rng.uniform(t[0], t[999], 3000)])
    )
    order = rng.permutation(len(at))
    wanted = [sample(at) for sample in quantities(lu.Spline(t, q, method))]
    try:
        for isa, threads in (None, 3), ("scalar", 1):
            lu.set_isa(isa)
            lu.set_threads(threads)
            for sample, values in zip(quantities(lu.Spline(t, q, method)), wanted, strict=True):
                assert_array_equal(sample(at[order]), values[order])
                assert_array_equal([sample(at[i]) for i in order[:40]], values[order[:40]])
    finally:
        lu.set_isa(None)
        lu.set_threads(None)
    assert apart(wanted[0][np.searchsorted(at, t)], q).max() < 4e-15


def test_many_threads_share_one_spline():
    t, q = wander(2, 200)
    s = lu.Spline(t, q, "squad")
    batches = np.random.default_rng(2).uniform(t[0], t[-1], (48, 5000))
    with ThreadPoolExecutor(12) as pool:
        assert_array_equal(list(pool.map(s, batches)), s(batches))
        assert_array_equal(list(pool.map(s.velocity, batches)), s.velocity(batches))


@pytest.mark.parametrize(
    "options",
    [
        *({"method": method} for method in METHODS),
        {"method": "catmull-rom", "tcb": [0.1, 0.2, 0.3], "outside": "extend"},
        {"velocities": [[1, 0, 0], [0, 1, 0]], "path": "as-given"},
        {"method": "cubic", "closed": True},
        {"t": None, "alpha": 0.5, "ends": "natural"},
        {"t": (T * 1e9).astype("datetime64[ns]"), "q": np.float32(Q)},
    ],
)
def test_a_copy_gives_the_same_bits(options):
    s = lu.Spline(**{"t": T, "q": 1.7 * changed(Q, -1, Q[0]), **options})
    at = s.t[:-1] + np.diff(s.t) / 3
    for twin in pickle.loads(pickle.dumps(s)), pickle.loads(pickle.dumps(s, 2)), copy.deepcopy(s):
        assert repr(twin) == repr(s)
        for ours, wanted in zip(quantities(twin), quantities(s), strict=True):
            assert_array_equal(ours(at), wanted(at), strict=True)


def test_a_spline_never_changes():
    t, q, rates = T.copy(), Q.copy(), np.ones((2, 3))
    s = lu.Spline(t, q, velocities=rates)
    wanted = s(AT)
    t[:], q[:], rates[:] = 0, 0, 0
    with pytest.raises(ValueError, match="read-only"):
        s.q[0] = 0
    with pytest.raises(TypeError, match="cannot be changed"):
        s.__init__(T, Q)
    assert_array_equal(s(AT), wanted)
    assert_array_equal(copy.copy(s)(AT), wanted)


@pytest.mark.parametrize("kind", ["datetime64[ns]", "timedelta64[ns]", "int64"])
def test_nanoseconds_stay_exact(kind):
    epoch, ticks, asked = 1_700_000_000_123_456_789, np.array([0, 700, 1500]), np.array([1, 701])
    s = lu.Spline((epoch + ticks).astype(kind), about_axis(ticks / 1000))
    at = (epoch + asked).astype(kind)
    assert apart(s(at), about_axis(asked / 1000)).max() < 1e-14
    assert np.allclose(s.velocity(at[0]), AXIS * (1e-3 if kind == "int64" else 1e6), 1e-13, 0)
    assert_array_equal(s.t, (epoch + ticks).astype(kind))


def test_dates_of_other_units_and_types():
    s = lu.Spline(np.array(["2024-01", "2024-02"], "datetime64[M]"), about_axis(np.array([0, 3.1])))
    east = datetime.timezone(datetime.timedelta(hours=2))
    for at in (
        np.datetime64("2024-01-11T00:00:00.000000000"),
        datetime.date(2024, 1, 11),
        datetime.datetime(2024, 1, 11, 2, tzinfo=east),
    ):
        assert apart(s(at), about_axis(1.0)) < 1e-14
    with pytest.raises(TypeError, match="times are seconds, but the keys' times are datetime64"):
        s(1.0)
    with pytest.raises(ValueError, match="index 1 is NaT"):
        s(np.array(["2024-01-02", "NaT"], "datetime64[s]"))
    with pytest.raises(ValueError, match="too far"):
        lu.Spline(np.array(["1700-01-01", "2200-01-01"], "datetime64[ns]"), Q[:2])


def test_dask_times_stay_lazy():
    dask = pytest.importorskip("dask.array")
    at = AT.reshape(4, 6)
    for sample in quantities(lu.Spline(T, Q)):
        lazy = sample(dask.from_array(at, chunks=(2, 4)))
        assert lazy.chunks[:2] == ((2, 2), (4, 2))
        assert_array_equal(lazy.compute(), sample(at), strict=True)
    too_late = lu.Spline(T, Q)(dask.from_array(AT + 100))
    with pytest.raises(ValueError, match="outside the keys"):
        too_late.compute()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"t": changed(T, 2, T[1])}, "time at index 2 is repeated"),
        ({"t": changed(T, 3, 0)}, "time at index 3 goes back"),
        ({"t": changed(T, 4, np.nan)}, "time at index 4 is NaN"),
        ({"t": changed(T, 5, np.inf)}, "time at index 5 is infinite"),
        ({"t": changed(T, 5, 1e300)}, "index 5 .* past the limits"),
        ({"t": np.ma.masked_equal(T, T[2])}, "time at index 2 is masked"),
        ({"method": "catmull-rom", "tcb": [0, 1e200, 0]}, "tcb at index 0 .* past the limit"),
        ({"t": T[:, None]}, "times must have one axis"),
        ({"t": T[:5]}, "5 times but 6 keys"),
        ({"q": changed(Q, (2, 1), np.nan)}, "quaternion at index 2 is NaN"),
        ({"q": np.ma.masked_equal(Q, Q[1, 2])}, "quaternion at index 1 is NaN"),
        ({"q": changed(Q, 3, 0)}, "quaternion at index 3 is zero"),
        ({"q": Q[:, :3]}, r"shape \(n, 4\), but has \(6, 3\)"),
        ({"t": T[:1], "q": Q[:1]}, "at least 2 keys"),
        ({"t": [], "q": Q[:0]}, "at least 2 keys"),
        ({"closed": True}, "last key must repeat its first, but the key at index 5"),
        ({"closed": True, "q": Q[:5]}, "6 times but 5 keys; a closed curve's last key"),
        ({"closed": True, "ends": "natural"}, "no ends"),
        ({"closed": True, "q": changed(Q, 5, Q[0]), "velocities": np.eye(3)[:2]}, "last velocity"),
        ({"method": "spline"}, "method must be 'smooth', .* or 'min-torque', not 'spline'"),
        ({"path": "long"}, "path must be 'shortest' or 'as-given'"),
        ({"outside": "clip"}, "outside must be"),
        ({"frame": "local"}, "frame must be 'world' or 'body'"),
        ({"method": "squad", "ends": "natural"}, "'squad' does not offer natural ends"),
        ({"alpha": 0.5}, "one or the other"),
        ({"t": None, "alpha": np.nan}, "alpha is not a finite"),
        ({"t": None, "alpha": 1, "q": changed(Q, 3, -Q[2])}, "key at index 3 no time"),
        ({"tcb": [0, 0, 0]}, "tcb belongs to the method 'catmull-rom'"),
        ({"method": "catmull-rom", "tcb": np.zeros((3, 3))}, "tcb has 3 rows"),
        ({"method": "catmull-rom", "tcb": [0, np.nan, 0]}, "tcb at index 0 is NaN"),
        ({"method": "catmull-rom", "tcb": [0, 0, 0], "velocities": Q[:, :3]}, "nothing to shape"),
        ({"method": "slerp", "velocities": np.eye(3)[:2]}, "takes no velocities"),
        ({"velocities": np.eye(3)}, "there are 3 velocities"),
        ({"velocities": np.eye(3)[:2], "ends": "chord"}, "one or the other"),
        ({"velocities": [[0, 0, 0], [0, np.inf, 0]]}, "velocity at index 1 is infinite"),
    ],
)
def test_a_bad_definition_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        lu.Spline(**{"t": T, "q": Q, **options})


def test_a_bad_time_is_named():
    at = np.linspace(T[0], T[-1], 9000)
    for sample in quantities(lu.Spline(T, Q)):
        with pytest.raises(ValueError, match="index 7000 is outside the keys, 2 s after the last"):
            sample(changed(at, [7000, 8000], T[-1] + 2))
        with pytest.raises(ValueError, match=r"index 0 is outside the keys, .* before the first"):
            sample(np.nextafter(T[0], 0))
    for outside in "error", "hold", "extend":
        with pytest.raises(ValueError, match="index 300 is NaN"):
            lu.Spline(T, Q, outside=outside)(changed(at, 300, np.nan))
    with pytest.raises(ValueError, match=r"index 1 .* too far to extend"):
        lu.Spline(T, Q, outside="extend")([-1e9, 1e300])
    for at in "3", None, 1j, True:
        with pytest.raises(TypeError, match="times must be"):
            lu.Spline(T, Q)(at)


def test_progress_can_stop_the_cubic():
    def stop(fraction):
        assert 0 <= fraction <= 1
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lu.Spline(T, Q, "cubic", progress=stop)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_unflip_follows_the_corrected_key_before(dtype):
    given = np.random.default_rng(3).normal(size=(200, 4)).astype(dtype)
    given[50:53] = [[1, 0, 0, 0], [0, -1, 0, 0], [0, 1, 0, 0]]
    wanted = given.copy()
    for i in range(1, len(wanted)):
        wanted[i] *= -1 if wanted[i] @ wanted[i - 1] < 0 else 1
    assert_array_equal(lu.unflip(given), wanted, strict=True)


def test_unflip_at_the_extremes():
    for scale in 1e-200, 1e200:
        assert_array_equal(lu.unflip(Q * scale), lu.unflip(Q) * scale)
    assert lu.unflip(Q[:0]).shape == (0, 4)
    with pytest.raises(ValueError, match="index 4 is NaN"):
        lu.unflip(changed(Q, 4, np.nan))


@pytest.mark.parametrize("method", METHODS)
def test_signs_do_not_matter_even_across_exact_half_turns(method):
    keys = np.array([[0, 0, 0, 1], [0, 0.6, -0.8, 0], [1, 0, 0, 0], [0, 0, 1, 0]])
    at = [0.5, 1.5, 2.5]
    want = lu.Spline(range(4), keys, method)(at)
    for signs in [1, -1, 1, 1], [-1, 1, -1, 1], [1, 1, 2, -2]:
        got = lu.Spline(range(4), keys * np.c_[signs], method)(at)
        assert np.all(apart(got, want) < 1e-14)
    if method == "slerp":
        assert np.all(apart(want, lu.slerp(keys[:-1], keys[1:], 0.5)) < 1e-14)


@pytest.mark.parametrize(
    ("offsets", "message"),
    [
        ([0, 5, 5], "index 2 is repeated: .* 2025-01-01T00:00:00.000000005"),
        ([0, 5, 4], "index 2 goes back, from 2025-.*05 to 2025-.*04"),
        ([0, 10**17, 10**17 + 1], "index 2 cannot be told from the one before"),
    ],
)
def test_a_fault_among_dates_is_named_in_dates(offsets, message):
    dates = np.datetime64("2025-01-01", "ns") + np.array(offsets)
    with pytest.raises(ValueError, match=message):
        lu.Spline(dates, Q[:3])


def test_months_are_not_durations():
    with pytest.raises(TypeError, match="vary in length"):
        lu.Spline(np.array([0, 1], "timedelta64[M]"), Q[:2])
