"""Fixtures of the tests of the torch.compile backend. They need the PyTorch of ./dev peers."""

import warnings

import pytest
import torch


@pytest.fixture(scope="session")
def package(package, build, plugin_path):
    """With a device `awkward` that has only primitives."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPREG_AWKWARD_PRIMITIVES", "yes")
        patch.setenv("OPREG_AWKWARD_MIB", "1024")
        patch.syspath_prepend(build / "python")
        package.load_plugin(plugin_path("awkward"))
        assert "opreg" in torch.compiler.list_backends()
        torch.compile(abs, backend="opreg")  # Its entry point imports opreg.pytorch.
    return package


@pytest.fixture(autouse=True)
def inference(package):
    torch.manual_seed(0)
    torch.compiler.reset()
    # Otherwise Dynamo captures a dynamic graph twice, to find that its floats are constant.
    with torch.no_grad(), warnings.catch_warnings(), torch._dynamo.config.patch(specialize_float=True):
        warnings.simplefilter("error", package.pytorch.FallbackWarning)
        yield


@pytest.fixture
def reports(package):
    """Gives those of the graphs that this test has compiled."""
    earlier = package.pytorch.reports()
    return lambda: [each for each in package.pytorch.reports() if each not in earlier]


@pytest.fixture
def kernels(reports):
    """Gives how many operations became each of opreg's."""

    def count():
        found = {}
        for placement in (each for report in reports() for each in report.placements):
            for name in (each.split()[0] for each in placement.kernels):
                found[name] = found.get(name, 0) + placement.times
        return found

    return count


@pytest.fixture
def compiled(package):
    """torch.compile into one graph, under `strict` unless that is turned off."""

    def compile_(function, device="cpu", strict=True, **keywords):
        if device != "cpu" and not any(each.name == f"{device}:0" for each in package.devices()):
            pytest.skip(f"there is no {device} device here")
        options = {"device": device, "strict": strict}
        return torch.compile(function, backend="opreg", options=options, **{"fullgraph": True, **keywords})

    return compile_


@pytest.fixture
def agrees(compiled):
    """Asserts that a function gives what it gives in eager PyTorch, for each tuple of arguments."""

    def check(function, *calls, tolerance=None, **keywords):
        ours = compiled(function, **keywords)
        for arguments in calls:
            torch.testing.assert_close(
                ours(*arguments), function(*arguments), equal_nan=True, rtol=tolerance, atol=tolerance
            )
        return ours

    return check
