"""opreg and its peers. A peer may have several variants, of which the fastest counts."""

import copy
import hashlib
import inspect
import os
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from cases import Case, Run

# 23 has attention as one operation, and 20 is the first to have GELU.
OPSETS = (20, 23)


def _compiled(case: Case, model: Any, **keywords: Any) -> Run:
    return case.in_pytorch(torch.compile(model, fullgraph=True, dynamic=case.is_dynamic, **keywords))


def opreg(case: Case) -> Iterator[Run]:
    yield _compiled(case, case.model, backend="opreg", options={"strict": True})


def eager(case: Case) -> Iterator[Run]:
    yield case.in_pytorch(case.model)
    if case.has_images:
        yield case.in_pytorch(copy.deepcopy(case.model).to(memory_format=torch.channels_last))


def inductor(case: Case) -> Iterator[Run]:
    """Freezing folds batch_norm, and packs the weights for oneDNN or MKL."""
    torch._inductor.config.freezing = True
    yield _compiled(case, case.model)


class _Flat(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, case: Case) -> None:
        super().__init__()
        self.model, self.flat = case.model, case.flat

    def forward(self, *inputs: Any) -> Any:
        return tuple(self.flat(*inputs))


def _exported(case: Case, opset: int) -> Path:
    """Exporting takes long, so the file is kept."""
    facts = [inspect.getsource(type(case)), *map(version, ["torch", "transformers", "timm", "onnxscript"])]
    name = f"{type(case).__name__}-{opset}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:12]}"
    folder = Path(os.environ["BENCH_CACHE"], name)
    if not folder.exists():
        unfinished = folder.with_suffix(".part")
        unfinished.mkdir(parents=True, exist_ok=True)
        shapes = case.dynamic_shapes()
        torch.onnx.export(
            _Flat(case).eval(),
            case.inputs,
            unfinished / "model.onnx",
            opset_version=opset,
            dynamic_shapes=shapes,
            verbose=False,
        )
        unfinished.rename(folder)
    return folder / "model.onnx"


def onnxruntime(case: Case) -> Iterator[Run]:
    import onnxruntime

    for opset in OPSETS[: 1 if case.has_images else None]:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
        options.intra_op_num_threads = torch.get_num_threads()
        # Its threads spin during a run, and leave the cores to the next side after it.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(_exported(case, opset), options, ["CPUExecutionProvider"])
        names = [each.name for each in session.get_inputs()]
        yield case.in_onnx(lambda *x, s=session, names=names: s.run(None, dict(zip(names, x, strict=True))))


SIDES: dict[str, Callable[[Case], Iterator[Run]]] = {
    each.__name__: each for each in (eager, opreg, inductor, onnxruntime)
}
