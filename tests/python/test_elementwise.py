"""Every elementwise function takes its arrays in every form, and always gives the same bits."""

import copy
import doctest
import functools
import inspect
import pickle
import pydoc
import sys
import threading
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import lusine as lu

Q, V, M, S = (4,), (3,), (3, 3), ()
FUNCTIONS = {
    "multiply": (lu.multiply, Q, Q),
    "conjugate": (lu.conjugate, Q),
    "inverse": (lu.inverse, Q),
    "normalize": (lu.normalize, Q),
    "exp": (lu.exp, Q),
    "log": (lu.log, Q),
    "sqrt": (lu.sqrt, Q),
    "power": (lu.power, Q, S),
    "step": (lu.step, Q, V, S),
    "step in body": (functools.partial(lu.step, frame="body"), Q, V, S),
    "rotate": (lu.rotate, Q, V),
    "unrotate": (lu.unrotate, Q, V),
    "slerp": (lu.slerp, Q, Q, S),
    "angle": (lu.angle, Q),
    "distance": (lu.distance, Q, Q),
    "from_rotvec": (lu.from_rotvec, V),
    "to_rotvec": (lu.to_rotvec, Q),
    "from_matrix": (lu.from_matrix, M),
    "to_matrix": (lu.to_matrix, Q),
    "from_wxyz": (lu.from_wxyz, Q),
    "to_wxyz": (lu.to_wxyz, Q),
    "from_euler": (functools.partial(lu.from_euler, "ZYX"), V),
    "to_euler": (functools.partial(lu.to_euler, "zxz", degrees=True), Q),
}
NAMES = [name for name in FUNCTIONS if " " not in name] + ["random", "mean", "align"]

pytestmark = pytest.mark.filterwarnings("error")


def inputs(items, shape, dtype=np.float64):
    """Ordinary items, with some among them that take the rare paths."""
    rng = np.random.default_rng(1)
    arrays = []
    for item in items:
        array = rng.normal(size=shape + item)
        sizes = rng.choice([1, 1, 1, 1e-3, 1e-12, 4], shape + (1,) * len(item))
        if item == Q:
            array /= np.linalg.norm(array, axis=-1, keepdims=True)
        if item == M:
            array = (
                lu.to_matrix(rng.normal(size=(*shape, 4))) + array * np.minimum(sizes, 0.01) ** 2
            )
        arrays.append(np.asarray(array * sizes, dtype))
    return arrays


def assert_same(got, want):
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    assert not np.isnan(want).any()
    assert got.tobytes() == want.tobytes()


def unaligned(array):
    raw = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    raw[...] = array
    return raw


LAYOUTS = [
    np.asfortranarray,
    unaligned,
    lambda x: x.astype(x.dtype.newbyteorder()),
    lambda x: np.repeat(x, 2, axis=0)[::2],
    lambda x: np.repeat(x, 3, axis=-1)[..., ::3],
    lambda x: np.flip(np.flip(x).copy()),
    lambda x: np.broadcast_to(x, x.shape),
    memoryview,
]


@pytest.fixture(params=FUNCTIONS)
def case(request):
    function, *items = FUNCTIONS[request.param]
    return function, items


@pytest.fixture(params=[np.float64, np.float32])
def dtype(request):
    return request.param


@pytest.mark.parametrize("shape", [(67,), (5, 7)])
def test_any_layout(case, dtype, shape):
    function, items = case
    arrays = inputs(items, shape, dtype)
    want = function(*arrays)
    assert want.dtype == dtype
    for layout in LAYOUTS:
        assert_same(function(*map(layout, arrays)), want)
        assert_same(function(layout(arrays[0]), *arrays[1:]), want)


def test_an_item_alone_is_as_in_a_batch(case, dtype):
    function, items = case
    arrays = inputs(items, (40,), dtype)
    for i, want in enumerate(function(*arrays)):
        alone = function(*(array[i] for array in arrays))
        assert type(alone) is type(want)
        assert_same(alone, want)
        assert_same(function(*(array[i : i + 1] for array in arrays))[0], want)


def test_any_instruction_set_and_thread_count(case, dtype):
    function, items = case
    arrays = inputs(items, (20_011,), dtype)
    try:
        lu.set_threads(3)
        want = function(*arrays)
        lu.set_threads(1)
        lu.set_isa("scalar")
        assert_same(function(*(array[-3000:] for array in arrays)), want[-3000:])
    finally:
        lu.set_threads(None)
        lu.set_isa(None)


def test_broadcasting(case):
    function, items = case
    for shapes in [[(3, 1), (5,), ()], [(), (6,), (1,)], [(2, 4), (), (2, 4)], [(), (), (4,)]]:
        arrays = [inputs([item], shape)[0] for item, shape in zip(items, shapes, strict=False)]
        whole = np.broadcast_shapes(*shapes[: len(items)])
        full = [np.broadcast_to(x, whole + i).copy() for x, i in zip(arrays, items, strict=True)]
        assert_same(function(*arrays), function(*full))


@pytest.mark.parametrize("function", [lu.step, lu.slerp])
def test_random_broadcasts_of_views(function, dtype):
    rng = np.random.default_rng(7)
    items = FUNCTIONS[function.__name__][1:]
    for whole in [
        (2, 3, 5, 4),
        (3, 47),
        (3, 48),
        (70, 1, 2, 70),
        (4000, 3),
        (2, 0, 3),
        (2,) * 9,
    ] * 6:
        arrays = []
        for item in items:
            shape = tuple(int(rng.choice([1, n, n])) for n in whole)[rng.integers(2) :]
            step = rng.choice([1, 2, -1])
            arrays.append(inputs([item], (shape[0] * abs(step), *shape[1:]), dtype)[0][::step])
        got = function(*arrays)
        count = got.shape[:-1]
        flat = [
            np.broadcast_to(x, count + i).reshape(-1, *i)
            for x, i in zip(arrays, items, strict=True)
        ]
        assert_same(got.reshape(-1, 4), function(*flat))


@pytest.mark.parametrize("shape", [(), (3,)])
def test_anything_but_float32_is_computed_in_float64(case, shape):
    function, items = case
    whole = [
        np.round(3 * x) + (np.eye(3) * 40 if x.shape[len(shape) :] == M else 40)
        for x in inputs(items, shape)
    ]
    want = function(*whole)
    for kind in [np.int8, np.int64, np.float16, np.longdouble]:
        assert_same(function(*(x.astype(kind) for x in whole)), want)
    assert_same(function(*(x.tolist() for x in whole)), want)
    assert_same(function(*(x.astype(int).tolist() for x in whole)), want)
    if len(items) > 1 and items[1]:
        assert_same(function(whole[0].astype(np.float32), *whole[1:]), want)
        assert_same(function(whole[0].tolist(), *(x.astype(np.float32) for x in whole[1:])), want)


@pytest.mark.parametrize("dt", [0.1, 2, np.float64(0.1), np.float32(0.1)])
def test_a_python_number_leaves_float32_as_it_is(dt):
    q, w = inputs([Q, V], (2, 9), np.float32)
    want = lu.step(q, w, np.full((2, 9), dt, np.float32))
    assert_same(lu.step(q, w, dt), want)
    assert_same(lu.step(np.asfortranarray(q), w, dt), want)


@pytest.mark.parametrize("shape", [(0,), (2, 0)])
def test_no_items(case, shape):
    function, items = case
    item = function(*inputs(items, ())).shape
    assert function(*inputs(items, shape)).shape == shape + item


def test_out(case, dtype):
    function, items = case
    arrays = inputs(items, (50,), dtype)
    want = function(*arrays)
    for out in [
        np.empty_like(want),
        np.empty_like(want, order="F"),
        unaligned(np.empty_like(want)),
    ]:
        assert function(*arrays, out=out) is out
        assert_same(out, want)
    assert_same(function(*arrays, out=np.empty(want.shape)), want.astype(float))

    for wrong in [np.empty_like(want[1:]), np.broadcast_to(want, want.shape)]:
        with pytest.raises(ValueError, match=r"out must have the shape|read-only"):
            function(*arrays, out=wrong)


@pytest.mark.parametrize("shift", [-9, -4, -1, 0, 1, 3, 4, 40])
@pytest.mark.parametrize("count", [4, 150])
def test_out_may_overlap_any_input(case, shift, count):
    function, items = case
    arrays = inputs(items, (count,))
    for index, whole in enumerate(arrays):
        for array in [whole, np.asarray(whole[0])] if len(items) > 1 else [whole]:
            want = function(*arrays[:index], array, *arrays[index + 1 :])
            memory = np.zeros(2000)
            shared = memory[50:][: array.size].reshape(array.shape)
            shared[...] = array
            out = memory[50 + shift :][: want.size].reshape(want.shape)
            assert_same(function(*arrays[:index], shared, *arrays[index + 1 :], out=out), want)


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1), slice(1, None)])
def test_out_may_be_any_columns_of_an_inputs_table(case, dtype, rows):
    function, items = case
    first, *others = inputs(items, (37,), dtype)
    want = function(first, *others)
    width, out_width = first[0].size, want[0].size
    for column in range(24 - out_width + 1):
        table = np.full((38, 24), 7, dtype)
        shared = table[:37, 9 : 9 + width].reshape(first.shape)
        shared[...] = first
        expected = table.copy()
        place = (rows, slice(column, column + out_width))
        expected[place][:37] = want.reshape(37, -1)
        function(shared, *others, out=table[place][:37].reshape(want.shape))
        assert_same(table, expected)


def test_nan_stays_in_its_row(case, dtype):
    function, items = case
    only_moves = function in (lu.conjugate, lu.from_wxyz, lu.to_wxyz)
    want = function(*inputs(items, (37,), dtype))
    for index, item in enumerate(items):
        for place in np.ndindex(item):
            arrays = inputs(items, (37,), dtype)
            arrays[index][(5, *place)] = np.nan
            got = function(*arrays)
            assert np.isnan(got[5]).any() if only_moves else np.isnan(got[5]).all()
            assert_same(np.delete(got, 5, axis=0), np.delete(want, 5, axis=0))


def test_no_floating_point_warnings(case, dtype):
    function, items = case
    arrays = inputs(items, (2, 5), dtype)
    for row, value in enumerate([0, np.nan, np.inf, 1e-40, 1e38]):
        arrays[0][1, row] = value
    with np.errstate(all="raise"):
        for layout in [np.asarray, np.asfortranarray]:
            assert np.isfinite(function(*map(layout, arrays))[0] + 1).all()


def test_a_wrong_last_axis_says_what_was_expected(case):
    function, items = case
    arrays = inputs(items, (6,))
    for index, item in enumerate(items):
        expected = r"shape \(3, 3\)" if item == M else f"length {item[0]}" if item else None
        for wrong in [np.ones((6, 5)), [1.0, 2.0], 1.0] if item else []:
            with pytest.raises(ValueError, match=f"{expected}, but its shape is"):
                function(*arrays[:index], wrong, *arrays[index + 1 :])


def test_other_mistakes_name_their_cause():
    q, w = inputs([Q, V], (6,))
    with pytest.raises(ValueError, match=r"q has \(6,\), v has \(5,\)"):
        lu.rotate(q, w[1:])
    with pytest.raises(ValueError, match="'world' or 'body', not 'local'"):
        lu.step(q, w, 1.0, frame="local")
    with pytest.raises(TypeError, match="missing 1 required positional argument: 'dt'"):
        lu.step(q, w)
    with pytest.raises(TypeError, match="multiple values"):
        lu.rotate(q, w, q=q)
    with pytest.raises(TypeError, match="unexpected keyword argument 'frame'"):
        lu.rotate(q, w, frame="body")
    for wrong in [q + 0j, q.astype(str), [None, 0, 0, 1]]:
        with pytest.raises(TypeError, match="q must hold real numbers"):
            lu.angle(wrong)


def test_arguments_by_name():
    q, w = inputs([Q, V], (6,))
    assert_same(lu.step(dt=0.5, frame="body", w=w, q=q), lu.step(q, w, 0.5, "body"))
    assert_same(lu.to_euler(q=q, seq="xyz", degrees=True), lu.to_euler("xyz", q, True))


def test_a_duration_is_taken_in_seconds():
    q, w = inputs([Q, V], (6,))
    assert_same(lu.step(q, w, np.timedelta64(250, "ms")), lu.step(q, w, 0.25))


def test_masked_items_become_nan():
    q = np.ma.array(inputs([Q], (3,))[0])
    q[1] = np.ma.masked
    assert np.isnan(lu.angle(q)).tolist() == [False, True, False]


def test_a_type_with_array_ufunc_is_handed_the_gufunc():
    class Foreign:
        def __array_ufunc__(self, ufunc, method, *arguments, **options):
            return ufunc.signature

    assert lu.rotate(Foreign(), [1, 0, 0]) == "(4),(3)->(3)"


def test_calls_leak_no_references():
    q, w = inputs([Q, V], (6,))
    watched = [q, w, lu._lusine.gufuncs["step"], lu._lusine.gufuncs["to_turns"]]
    counts = []
    for _ in range(3):
        lu.step(q, w, 0.1, out=q)
        lu.step(q, w[:1], 0.1)
        lu.to_euler("xyz", q)
        lu.mean(q)
        lu.align(w, w)
        counts.append([sys.getrefcount(item) for item in watched])
    assert counts[1] == counts[2]


@pytest.mark.parametrize("order", "CF")
def test_large_work_lets_other_threads_run(order):
    q = np.asarray(lu.random((2, 100_000), 1), order=order)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    other.start()
    try:
        sys.setswitchinterval(1000)  # So that only giving up the GIL lets the other one in.
        go.set()
        assert any(lu.log(q) is not None and ran for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.parametrize("name", NAMES)
def test_it_looks_like_a_function(name):
    function = getattr(lu, name)
    assert name in lu.__all__
    assert pickle.loads(pickle.dumps(function)) is copy.deepcopy(function) is function
    assert f"{name}({next(iter(inspect.signature(function).parameters))}:" in pydoc.plain(
        pydoc.render_doc(function)
    )


@pytest.mark.parametrize("name", NAMES)
def test_its_example_is_true(name):
    scope = {"lu": lu, "np": np}
    example = doctest.DocTestParser().get_doctest(getattr(lu, name).__doc__, scope, name, None, 0)
    with np.printoptions(precision=4, suppress=True):
        failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted
    assert not failed


@pytest.mark.parametrize("name", FUNCTIONS)
def test_axes_say_where_the_items_lie(name):
    function, *items = FUNCTIONS[name]
    arrays = inputs(items, (70,))
    want = np.moveaxis(function(*arrays), 0, -1)
    turned = [np.moveaxis(array, 0, -1).copy() for array in arrays]
    axes = [tuple(range(array.ndim - 1)) for array in (*turned, want)]
    assert_same(function(*turned, axes=axes), want)


def test_axes_for_fewer_than_three_turns():
    (angles,) = inputs([(2,)], (5,))
    assert_same(lu.from_euler("zx", angles.T, axes=[0, 0]), lu.from_euler("zx", angles).T)
    assert_same(lu.from_euler("z", angles[0], axes=[(), 0]), lu.from_euler("z", angles[0]).T)


@pytest.mark.parametrize("seq", ["", "w", "xY", "zz"])
def test_a_wrong_short_sequence_is_not_told_to_be_longer(seq):
    with pytest.raises(ValueError, match="one to three letters"):
        lu.from_euler(seq, [1, 2])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_dtype_is_the_precision_of_the_work(name):
    function, *items = FUNCTIONS[name]
    narrow = inputs(items, (70,), np.float32)
    wide = [array.astype(np.float64) for array in narrow]
    assert_same(function(*wide, dtype=np.float32), function(*narrow))
    assert_same(function(*narrow, dtype=float), function(*wide))
    with pytest.raises(ValueError, match="float32 or float64, not int32"):
        function(*wide, dtype=np.int32)
    with pytest.raises(TypeError, match="unexpected keyword argument 'scalar_first'"):
        function(*wide, scalar_first=True)


def test_real_numbers_of_any_class_are_computed_in_float64():
    given = [Fraction(1, 2), Decimal("0.25"), 10**30, np.float32(1)]
    assert_same(lu.to_wxyz(given), np.array([1, 0.5, 0.25, 1e30]))
    for wrong in None, "1", 1j, np.complex128(1j):
        with pytest.raises(TypeError, match="q must hold real numbers"):
            lu.to_wxyz([*given[:3], wrong])


def test_a_scipy_rotation_is_told_what_to_pass():
    for function in lu.angle, lu.mean, lu.unflip, functools.partial(lu.Spline, [0, 1]):
        with pytest.raises(TypeError, match="as_quat"):
            function(Rotation.identity(2))
