"""The reference embedding, embedding_grad and sgd."""

import numpy as np
import pytest

from support.binding import CallError, Rows

TABLE = np.array([[1.0, 2], [3, 4], [5, 6]])


def test_embedding_gives_a_row_for_each_id(reference, same, floating):
    got = reference("embedding", TABLE.astype(floating), np.array([[2], [0]], np.int32))
    same(got, np.array([[[5, 6]], [[1, 2]]]).astype(floating))


def test_the_gradient_has_a_row_for_each_id(reference, same):
    rows = reference("embedding_grad", np.array([[7, 0, 7]], np.int32), TABLE[None], height=9)
    same(rows.values, TABLE)
    same(rows.ids, np.int64([7, 0, 7]))
    assert rows.height == 9


def test_sgd_takes_a_dense_gradient_or_rows_whose_repeats_add(reference, same, floating):
    table, wanted = TABLE.astype(floating), np.array([[-0.5, 0], [3, 4], [2, 2]]).astype(floating)
    same(reference("sgd", table, Rows(table, np.array([2, 0, 2]), 3), rate=0.5), wanted)
    same(reference("sgd", table, np.array([[3, 4], [0, 0], [6, 8]]).astype(floating), rate=0.5), wanted)


@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "words"),
    [
        ("embedding", (TABLE, np.array([-1])), {}, "ids has the index -1, and takes only 0 to 2"),
        ("embedding", (TABLE[0], np.array([0])), {}, r"table has shape \[2\]"),
        ("embedding", (TABLE[:0], np.array([0])), {}, "ids .* the table's height is 0"),
        (
            "embedding_grad",
            (np.arange(3), TABLE),
            {"height": 2},
            "ids has the index 2, and takes only 0 to 1",
        ),
        ("embedding_grad", (np.arange(3), TABLE), {"height": 0}, "ids .* height is 0"),
        ("embedding_grad", (np.arange(2), TABLE), {"height": 3}, r"grad has shape \[3, 2\].*\[2\]"),
        ("sgd", (TABLE, TABLE[:2]), {"rate": 1}, r"grad has shape \[2, 2\].*\[3, 2\]"),
        ("sgd", (TABLE, Rows(TABLE, np.arange(3), 4)), {"rate": 1}, r"grad has shape \[4, 2\].*\[3, 2\]"),
        ("sgd", (TABLE, Rows(TABLE, np.array([0, 3, 1]), 3)), {"rate": 1}, r"grad.*ids\[1\] is 3"),
    ],
)
def test_bad_inputs_are_named(reference, op, inputs, attributes, words):
    with pytest.raises(CallError, match=f"(?s){op}.*{words}"):
        reference(op, *inputs, **attributes)
