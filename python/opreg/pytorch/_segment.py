"""Runs a program. Python only hands over sizes and addresses; the steps run in C."""

import contextlib
import itertools
import weakref
from collections.abc import Sequence
from typing import Any

import torch

from .. import _core
from .._errors import Error, InvalidArgumentError
from ._constants import Constant, align, aligned, bytes_of, constants, laid_out, stamp
from ._machine import Machine
from ._planning import Program, Window

_Layout = tuple[Any, tuple[int, ...], tuple[int, ...], int]


class _Instance:
    """The prepared calls for one model's weights. PyTorch gives all models of a class the same graph."""

    def __init__(self, program: Program, weights: Sequence[Any]) -> None:
        count = len(program.inputs + program.outputs) + len(program.workspace) + len(program.constants)
        self.graph = _core.Graph(program.steps, program.number_count, count)
        self.sizes = list(map(bytes_of, weights))
        self.stamp: Any = None
        self.constants: list[Constant] = []
        self.buffers: list[_core.Tensor] = []
        self.watches: list[Any] = []


class Segment:
    def __init__(self, program: Program, machine: Machine, are_parameters: list[bool]) -> None:
        self._program, self._machine, self._are_parameters = program, machine, are_parameters
        self._instances: dict[tuple[int, ...], _Instance] = {}
        self._symbols: tuple[int, ...] | None = None
        self._numbers: tuple[Any, ...] = ()
        self._inputs: list[_Layout] = []
        self._outputs: list[_Layout] = []
        self._workspace: list[_core.Tensor] = []

    def _resize(self, symbols: tuple[int, ...]) -> None:
        program, self._symbols = self._program, None
        numbers = self._numbers = program.numbers(*symbols)

        def layouts(windows: list[Window]) -> list[_Layout]:
            read = numbers.__getitem__
            found = {
                each: (
                    each.dtype,
                    tuple(map(read, each.shape)),
                    tuple(map(read, each.strides)),
                    read(each.bytes),
                )
                for each in set(windows)
            }
            return [found[each] for each in windows]

        def room(place: int, old: _core.Tensor | None) -> _core.Tensor:
            """Grows by half at least, so that a sequence which keeps growing seldom moves."""
            wanted, had = numbers[place], 0 if old is None else old.size
            if old is not None and had // 8 <= wanted <= had:
                return old
            return _core.empty(
                max(wanted, had * 3 // 2 if wanted > had else 0, 1), "uint8", self._machine.device
            )

        self._inputs, self._outputs = layouts(program.inputs), layouts(program.outputs)
        self._workspace = list(
            itertools.starmap(room, itertools.zip_longest(program.workspace, self._workspace))
        )
        self._symbols = symbols

    def _instance(self, weights: tuple[Any, ...]) -> _Instance:
        key = tuple(map(id, itertools.compress(weights, self._are_parameters)))
        instance = self._instances.get(key) or self._instances.setdefault(
            key, _Instance(self._program, weights)
        )
        if stamp(weights, instance.sizes) != instance.stamp:
            instance.stamp = None
            align(weights)
            instances, watched = self._instances, weakref.ref(instance)

            def drop(_: Any) -> None:
                instances.pop(key, None)

            def distrust(_: Any) -> None:
                if (alive := watched()) is not None:
                    alive.stamp = None

            kinds = zip(weights, self._are_parameters, strict=True)
            instance.watches = [
                weakref.ref(each, drop if is_parameter else distrust) for each, is_parameter in kinds
            ]
            by_number = dict(zip(self._program.weights, weights, strict=True))
            instance.constants = list(constants(self._program.constants, by_number, self._machine.home))
            instance.buffers = [each.bytes for each in instance.constants]
            instance.stamp = stamp(weights, instance.sizes)
        return instance

    def run(self, symbols: tuple[int, ...], inputs: tuple[Any, ...], weights: tuple[Any, ...]) -> list[Any]:
        machine, borrow = self._machine, _core.borrow
        with machine.lock:
            if symbols != self._symbols:
                self._resize(symbols)
            instance = self._instance(weights)
            held = list(map(_as_expected, inputs, self._inputs))
            outputs = [
                torch.empty_strided(shape, strides, dtype=dtype, device="cpu")
                for dtype, shape, strides, _ in self._outputs
            ]
            buffers = [
                borrow(x.data_ptr(), layout[3], machine.home, False)
                for x, layout in zip(held, self._inputs, strict=True)
            ]
            buffers += [
                borrow(x.data_ptr(), layout[3], None, False)
                for x, layout in zip(outputs, self._outputs, strict=True)
            ]
            machine.host.threads = torch.get_num_threads()
            before = instance.graph.preparations
            try:
                instance.graph.run(
                    machine.device, machine.host, self._numbers, buffers + self._workspace + instance.buffers
                )
            except BaseException:
                # A device refuses to read what a step that failed has written.
                self._symbols, self._workspace = None, []
                with contextlib.suppress(Error):
                    machine.device.wait()
                raise
            machine.preparations += instance.graph.preparations - before
        return outputs


def _as_expected(tensor: Any, layout: _Layout) -> Any:
    """An operation that PyTorch ran may have laid out its result otherwise than it foretold."""
    dtype, shape, strides, _ = layout
    if tensor.shape != shape or tensor.dtype != dtype or not tensor.is_cpu:
        raise InvalidArgumentError(
            f"the graph was compiled for {dtype}{list(shape)} on cpu, "
            f"and got {tensor.dtype}{list(tensor.shape)} on {tensor.device}"
        )
    tensor = aligned(tensor)
    return tensor if tensor.stride() == strides else laid_out(tensor, strides)
