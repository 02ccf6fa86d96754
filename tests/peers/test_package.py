"""The Python package shares memory with PyTorch."""

import pytest


@pytest.mark.parametrize(
    "name", ["bool", "int64", "float16", "bfloat16", "float32", "complex64", "float8_e5m2"]
)
def test_a_tensor_goes_there_and_back_without_a_copy(package, torch, name):
    x = torch.arange(12).to(getattr(torch, name)).reshape(3, 4)[1:, ::2].T
    tensor = package.asarray(x)
    assert (tensor.dtype, tensor.tolist()) == (name, x.tolist())
    back = torch.from_dlpack(tensor)
    assert (back.dtype, back.data_ptr(), back.stride()) == (x.dtype, x.data_ptr(), x.stride())


def test_parameters_lazy_views_and_dtypes_are_taken(package, torch):
    ops, weight = package.ops, torch.nn.Parameter(torch.tensor([[1.0, 2.0]], dtype=torch.bfloat16))
    out = torch.zeros(1, 1, dtype=torch.bfloat16)
    assert ops.linear(weight, package.constant(weight), out=out) is out
    assert out.item() == 5
    lazy = torch.tensor([1 + 2j]).conj()
    assert (ops.copy(lazy).tolist(), ops.copy(lazy.imag).tolist()) == ([1 - 2j], [-2])
    assert ops.astype(weight, torch.int8).tolist() == [[1, 2]]
    for refused in (weight, lazy):
        with pytest.raises(ValueError, match="cannot be written in place"):
            ops.copy(refused, out=refused)
    with pytest.raises(ValueError, match="device meta"):
        ops.copy(torch.empty(1, device="meta"))


@pytest.mark.filterwarnings("ignore:Sparse CSR")
def test_sparse_matrices_are_inputs(package, torch):
    dense = torch.tensor([[1.0, 0, 2], [0, 3, 0]])
    for matrix in (dense.to_sparse_csr(), dense.to_sparse_coo()):
        assert package.ops.spmv(matrix, [1, 10, 100]).tolist() == [201, 30]
    with pytest.raises(TypeError, match="sparse_csc"):
        package.ops.spmv(dense.to_sparse_csc(), [1, 10, 100])
