"""Cuts a graph of ATen operations into segments that opreg runs, with what PyTorch runs between them.

A view belongs to no side. Whichever needs it makes it from the tensor that it looks at.
"""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.fx import Node
from torch.fx.node import map_arg

from ._builder import Builder, Step, Unsupported
from ._constants import Recipe, laid_out
from ._lowerings import LOWERINGS, VIEWS
from ._machine import Machine
from ._nodes import arguments, is_random, is_view, lower, name_of, objection, tensors_of
from ._planning import plan
from ._report import PYTORCH, Placement
from ._segment import Segment
from ._sizes import SYMBOLIC, Numbers, is_formula, plain, sizes
from ._values import Buffer, Value, value_like

_IGNORED = {torch.ops.aten._assert_tensor_metadata.default}


@dataclass(eq=False)
class _Part:
    """A segment that is being built."""

    builder: Builder
    values: dict[Node, Any] = field(default_factory=dict)
    inputs: dict[Node, Value] = field(default_factory=dict)
    exports: dict[Node, None] = field(default_factory=dict)


class _Partition:
    def __init__(self, module: Any, weights: dict[int, bool], machine: Machine) -> None:
        self.module, self.weights, self.machine = module, weights, machine
        self.inputs = module.graph.find_nodes(op="placeholder")
        self.symbols: dict[Any, tuple[Node, Any]] = {}
        self.hints: dict[Any, int] = {}
        self.recipes: dict[Node, Recipe] = {}
        self.owners: dict[Node, _Part] = {}
        self.placements: list[Placement] = []
        for number, node in enumerate(self.inputs):
            self._note_input(number, node)
        self.part = self._new_part()
        self.order: list[Node | _Part] = [self.part]

    def _new_part(self) -> _Part:
        return _Part(Builder(self.machine, self.hints))

    def _note_input(self, number: int, node: Node) -> None:
        value = node.meta.get("val")
        found: list[tuple[Any, Any]] = [(value, None)]
        if isinstance(value, torch.Tensor) and value.layout == torch.strided:
            found = [(size, (torch.ops.aten.sym_size.int, axis)) for axis, size in enumerate(value.shape)]
            found += [
                (step, (torch.ops.aten.sym_stride.int, axis)) for axis, step in enumerate(value.stride())
            ]
        for each, source in found:
            symbol = plain(each)
            if (
                isinstance(each, torch.SymInt)
                and is_formula(symbol)
                and symbol.is_Symbol
                and each.node.has_hint()
            ):
                self.symbols.setdefault(symbol, (node, source))
                self.hints[symbol] = each.node.hint
        if number in self.weights and self._is_static(node):
            self.recipes[node] = Recipe(None, (number,))

    def _is_static(self, node: Node) -> bool:
        return bool(tensors_of(node)) and not objection(node, ())

    def _is_formula(self, node: Node) -> bool:
        """Whether it is a number that follows from the shapes of the inputs."""
        value = node.meta.get("val")
        if not isinstance(value, (*SYMBOLIC, int, float)):
            return False
        return not is_formula(plain(value)) or plain(value).free_symbols <= self.symbols.keys()

    def _root(self, node: Node) -> Node:
        while is_view(node):
            node = node.all_input_nodes[0]
        return node

    def _fold(self, node: Node) -> bool:
        if node.op == "get_attr":
            tensor = operator.attrgetter(node.target)(self.module)
            if isinstance(tensor, torch.Tensor) and self._is_static(node):
                self.recipes[node] = Recipe(torch.detach, (tensor,))
        elif (
            all(each in self.recipes for each in node.all_input_nodes)
            and self._is_static(node)
            and not (is_random(node) or node.is_impure())
            and getattr(node.target, "namespace", "aten") in ("aten", "prims", "opreg")
        ):
            args, kwargs = map_arg((node.args, node.kwargs), self.recipes.__getitem__)
            self.recipes[node] = Recipe(node.target, tuple(args), dict(kwargs))
        return node in self.recipes

    def _constant(self, node: Node) -> Value:
        recipe, tensor = self.recipes[node], node.meta["val"]
        is_auxiliary = not any(self.weights[number] for number in recipe.weights)
        if recipe.function is not None:
            recipe = Recipe(laid_out, (recipe, sizes(tensor.stride())))
        return value_like(Buffer(recipe, is_auxiliary), tensor)

    def _value(self, part: _Part, node: Node) -> Any:
        """What `node` is in the segment."""
        if node in part.values:
            return part.values[node]
        if self._is_formula(node):
            return plain(node.meta["val"])
        tensor = node.meta["val"]
        if is_view(node):
            value = self._lower(part, node)
        elif node in self.recipes:
            value = self._constant(node)
        else:
            if node in self.owners:
                self.owners[node].exports[node] = None
            is_auxiliary = tensor.dim() == 0 or not (
                tensor.dtype.is_floating_point or tensor.dtype.is_complex
            )
            value = part.inputs.setdefault(node, value_like(Buffer(is_auxiliary=is_auxiliary), tensor))
        part.values[node] = value
        return value

    def _lower(self, part: _Part, node: Node) -> Any:
        if node.target is operator.getitem:
            return self._value(part, node.args[0])[node.args[1]]
        return lower(part.builder, node, map_arg(arguments(node), lambda each: self._value(part, each)))

    def _try(self, node: Node) -> list[Step]:
        """Adds the node to the open segment, or raises and leaves that as it was."""
        if node.target not in LOWERINGS or node.target in VIEWS:
            raise Unsupported(objection(node, self.symbols) or "opreg has no operation for it")
        for each in [node, *node.all_input_nodes, *map(self._root, node.all_input_nodes)]:
            reason = None if self._is_formula(each) else objection(each, self.symbols)
            if reason:
                raise Unsupported(reason)
        part, steps = self.part, self.part.builder.steps
        step_count, value_count = len(steps), len(part.values)
        try:
            part.values[node] = self._lower(part, node)
        except Unsupported:
            del steps[step_count:]
            while len(part.values) > value_count:
                part.values.popitem()
            raise
        self.owners[node] = part
        return steps[step_count:]

    def _needs(self, node: Node) -> Iterator[Node]:
        """The results of segments that PyTorch needs to run `node`."""
        for each in node.all_input_nodes:
            if self._is_formula(each):
                continue
            if node.op == "output" and self._root(each) in self.recipes:
                yield from filter(self.owners.__contains__, [self._root(each)])
            elif is_view(each) or (each in self.recipes and each.op == "call_function"):
                yield from self._needs(each)
            elif each in self.owners:
                yield each

    def _leave(self, node: Node) -> None:
        """Has PyTorch run it: before the open segment if that can be, and otherwise after."""
        needed = list(self._needs(node))
        for each in needed:
            self.owners[each].exports[each] = None
        if any(self.owners[each] is self.part for each in needed) or node.op == "output":
            self.part = self._new_part()
            self.order += [node, self.part]
        else:
            self.order.insert(-1, node)

    def _place(self, node: Node, steps: list[Step]) -> Placement:
        kernels = [step.kernel for step in steps if step.kernel]
        names = dict.fromkeys(
            f"{step.op} ({kernel.provider})" for step, kernel in zip(steps, kernels, strict=True)
        )
        on_device = self.machine.home and all(kernel.device != "cpu" for kernel in kernels)
        where = "free" if not steps else self.machine.device.device if on_device else "cpu"
        return Placement(
            name_of(node), where, tuple(names), next((step.detour for step in steps if step.detour), "")
        )

    def add(self, node: Node) -> None:
        if node.op == "placeholder" or node.target in _IGNORED or self._is_formula(node):
            return
        if node.op == "output":
            for root in map(self._root, node.all_input_nodes):
                if root in self.recipes and root.op != "placeholder":  # Each call gives its own copy.
                    self._value(self.part, root)
                    self.owners[root] = self.part
            self._leave(node)
        elif self._fold(node) or is_view(node):
            if node.op == "call_function" and node.target is not operator.getitem:
                self.placements.append(Placement(name_of(node), "free" if is_view(node) else "folded"))
        elif node.target is operator.getitem and node.args[0] in self.owners:
            part = self.owners[node] = self.owners[node.args[0]]
            part.values[node] = self._lower(part, node)
        elif node.target is operator.getitem or node.op == "get_attr" or _is_check(node):
            self._leave(node)
        else:
            try:
                self.placements.append(self._place(node, self._try(node)))
            except Unsupported as error:
                self.placements.append(Placement(name_of(node), PYTORCH, reason=str(error)))
                self._leave(node)

    def assemble(self) -> Any:
        """The module that calls the segments, and does the rest."""
        graph = torch.fx.Graph()
        made: dict[Any, Node] = {node: graph.node_copy(node) for node in self.inputs}

        def symbol(each: Any) -> Node:
            node, source = self.symbols[each]
            if each not in made:
                made[each] = graph.call_function(source[0], (made[node], source[1])) if source else made[node]
            return made[each]

        def outside(node: Node) -> Any:
            if node not in made and self._is_formula(node):
                numbers = Numbers()
                numbers.place(plain(node.meta["val"]))
                table = graph.call_function(numbers.function(), tuple(map(symbol, numbers.symbols)))
                made[node] = graph.call_function(operator.getitem, (table, 0))
            elif node not in made:
                made[node] = graph.node_copy(node, outside)
            return made[node]

        for item in self.order:
            if isinstance(item, Node):
                outside(item)
            elif item.exports:
                wanted = [(item.values[node], node.meta["val"]) for node in item.exports]
                program = plan(item.builder, list(item.inputs.values()), wanted)
                sources = list(item.inputs)
                groups = (
                    tuple(map(symbol, program.symbols)),
                    tuple(outside(sources[number]) for number in program.used_inputs),
                    tuple(made[self.inputs[number]] for number in program.weights),
                )
                segment = Segment(program, self.machine, [self.weights[number] for number in program.weights])
                results = graph.call_function(segment.run, groups)
                for number, node in enumerate(item.exports):
                    made[node] = graph.call_function(operator.getitem, (results, number))
        return torch.fx.GraphModule(self.module, graph)


def _is_check(node: Node) -> bool:
    """An assertion, or arithmetic on numbers that PyTorch has read from tensors."""
    name = name_of(node)
    return "_assert" in name or "sym_" in name or not any(map(tensors_of, [node, *node.all_input_nodes]))


def partition(module: Any, weights: dict[int, bool], machine: Machine, placements: list[Placement]) -> Any:
    """`weights` says of each constant input whether it is a parameter. `placements` is appended to."""
    cut = _Partition(module, weights, machine)
    for node in module.graph.nodes:
        cut.add(node)
    placements += cut.placements
    return cut.assemble()
