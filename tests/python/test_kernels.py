"""Python functions as kernels."""

import traceback

import numpy as np
import pytest


def test_a_function_serves_its_key_in_every_way_of_calling_until_it_is_removed(opreg, ops):
    @opreg.kernel("add", dtype="float64", provider="mine")
    def difference(x1, x2):
        return np.subtract(x1, x2)

    x, out = np.array([5.0]), np.zeros(1)
    prepared = opreg.prepare("add", x, [2], out=out)
    for _ in range(3):  # The registry remembers calls.
        assert ops.add(x, [2]).tolist() == ops.add(x, 2, out=np.zeros(1)).tolist() == [3]
    assert ops.add(5, 2).item() == ops.add(5.0, 2, provider="cpu").item() == 7
    chosen = opreg.explain("add", "float64").chosen
    assert (chosen.provider, chosen.file) == ("mine", __file__)
    opreg.remove_kernel(difference)
    assert ops.add(x, 2).tolist() == [7]
    for _ in range(2):
        prepared.run()
        assert out.tolist() == [3]


def test_a_later_function_takes_the_place_of_an_earlier_one(opreg, ops, register):
    earlier = opreg.kernel("sqrt")(lambda x: 1.0)
    register("sqrt", lambda x: 2.0)
    assert ops.sqrt(0).item() == 2
    with pytest.raises(LookupError):
        opreg.remove_kernel(earlier)


def test_a_function_gets_every_kind_of_attribute(ops, register):
    seen = []

    def record(**attributes):
        seen.append(attributes)
        return np.zeros(1024, "uint8")

    for name in ("required", "optional"):
        register(f"kinds.{name}", record)
    given = dict(
        log=True, i=-3, l=2**40, h=0.5, f=1.5, d=2.5, s=3j, t="int8", y="NHWC", p="awkward:0", kernel="k"
    )
    given |= dict(sizes=(1, 2), bs=(True,), is_=(4,), ls=(7,), fs=(0.5,), ds=(0.25,), texts=("a", "b"))
    ops.kinds.required(**given)
    ops.kinds.optional(**given)
    ops.kinds.optional(t="int8")
    assert seen == [given, given, dict.fromkeys(given) | {"t": "int8"}]


def test_lists_sparse_tensors_and_sizes_that_depend_on_the_data(opreg, ops, register):
    register("split", lambda x, sizes, axis: np.split(np.negative(x), np.cumsum(sizes)[:-1], axis))
    register("concat", lambda xs, axis: np.concatenate(xs[::-1], axis))
    register("nonzero", lambda x: np.argwhere(np.equal(x, 0)))
    register("top_k", lambda x, k, axis, largest: (x[:k], range(k)))
    register("sparse_transpose", lambda a: (2 * a.to_scipy().T).tocsr(), format="csr")
    assert [each.tolist() for each in ops.split([1, 2, 3], sizes=[1, 2])] == [[-1], [-2, -3]]
    assert ops.concat([1], [2]).tolist() == [2, 1]
    assert ops.nonzero([0, 1, 0]).tolist() == [[0], [2]]
    assert [each.tolist() for each in ops.top_k([1.0, 9.0], k=1)] == [[1], [0]]
    assert ops.to_dense(ops.sparse_transpose(ops.to_csr([[1.0, 2.0]]))).tolist() == [[2], [4]]


def test_a_function_that_calls_its_own_operation_reaches_the_next_kernel(ops, register):
    register("add", lambda x1, x2: ops.multiply(ops.add(x1, x2), 10))
    assert ops.add(1, 2).item() == 30


def test_a_function_fills_a_gap_of_a_device(opreg, ops, register):
    register("sort", lambda x, axis, descending: ops.sort(x, axis, descending), device="awkward", dtype="f32")
    x = opreg.asarray([3, 1, 2], "f32", "awkward")
    result = ops.sort(ops.add(x, x))
    assert (result.device, result.tolist()) == ("awkward:0", [2, 4, 6])


def test_what_a_function_keeps_stays_valid_and_is_read_only(opreg, ops, register):
    kept = []

    def flip(x):
        kept.append(np.asarray(x))
        return x[::-1]

    register("negative", flip)
    x = np.array([1, 2, 3], "float32")
    ops.negative(x)
    assert np.shares_memory(kept[0], x)
    assert ops.negative(x, out=x).tolist() == [3, 2, 1]
    ops.negative(opreg.asarray([4, 5], "f32", "awkward"), device="cpu")
    assert [each.tolist() for each in kept[1:]] == [[1, 2, 3], [4, 5]]
    assert not any(each.flags.writeable for each in kept)


@pytest.mark.parametrize("size", [1, 10_000], ids=["with the GIL", "without"])
def test_an_exception_reaches_the_caller_through_a_composite(opreg, ops, register, size):
    error = KeyError("mine")

    def failing(x1, x2):
        raise error

    register("multiply", failing)
    x = np.ones(size)
    prepared = opreg.prepare("multiply", x, x)
    for call in (lambda: ops.scale(x, 2, provider="composite"), prepared.run):
        with pytest.raises(KeyError) as raised:
            call()
        assert raised.value is error
        assert traceback.extract_tb(raised.tb)[-1].name == "failing"
    assert ops.add(1, 2).item() == 3


@pytest.mark.parametrize(
    ("returned", "kind", "words"),
    [
        (None, TypeError, "not NoneType"),
        (np.ones(2, "float32"), TypeError, "exp: out: .* gives float32, and float64 is declared"),
        (np.ones(3), ValueError, r"gives the shape \[3\], and \[2\] is declared"),
    ],
)
def test_a_wrong_result_is_refused(ops, register, returned, kind, words):
    register("exp", lambda x: returned)
    with pytest.raises(kind, match=words):
        ops.exp([1, 2])


def test_endless_recursion_and_wrong_registrations_raise(opreg, ops, register):
    register("exp", lambda x: ops.exp(x, provider="python"))
    with pytest.raises(RecursionError):
        ops.exp(1)
    for name, options in (("expo", {}), ("exp", {"device": "nowhere"}), ("exp", {"provider": "cpu"})):
        with pytest.raises(ValueError):
            opreg.kernel(name, **options)
    with pytest.raises(TypeError, match="callable"):
        opreg.kernel("exp")(3)
