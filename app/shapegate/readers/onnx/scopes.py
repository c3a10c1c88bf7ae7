"""What the nodes of one graph can see, and the order to visit them in."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from msgspec import Struct, field
from msgspec.structs import replace
from onnx import AttributeProto, GraphProto, NodeProto, OperatorSetIdProto, ValueInfoProto

from shapegate.core.diagnostics import cut
from shapegate.core.sizes import Size
from shapegate.readers.onnx.loading import corrupt, text
from shapegate.readers.onnx.values import Value


class Scope(Struct, kw_only=True):
    opsets: Mapping[str, int]
    path: tuple[str, ...] = ()
    """The nodes that hold the graph or call the function."""
    arguments: Mapping[str, AttributeProto] = {}
    """Inside a function, the attributes of its call."""
    omitted: Collection[str] = ()
    """Inside a function, the optional inputs that its call leaves out."""
    in_function: bool = False
    outer: "Scope | None" = None
    blur: Callable[[Size], Size] | None = None
    """Hides those outer sizes that may not hold when this graph runs."""
    values: dict[str, Value] = field(default_factory=dict)
    records: dict[str, ValueInfoProto] = field(default_factory=dict)

    def inner(self, label: str, blur: Callable[[Size], Size] | None = None) -> "Scope":
        return replace(self, path=(*self.path, label), outer=self, blur=blur, values={}, records={})

    def value(self, name: str) -> Value:
        if name in self.values:
            return self.values[name]
        if self.outer is None:
            raise corrupt(f"the value {cut(text(name), 60)!r} is used, but nothing gives it")
        value = self.outer.value(name)
        if self.blur and (blurred := value.type.with_sizes(self.blur)) != value.type:
            return replace(value, type=blurred, stale=True)
        return value

    def attributes(self, node: NodeProto) -> dict[str, AttributeProto]:
        resolved = {}
        for attribute in node.attribute:
            if not attribute.ref_attr_name:
                resolved[text(attribute.name)] = attribute
            elif argument := self.arguments.get(attribute.ref_attr_name):
                resolved[text(attribute.name)] = renamed = AttributeProto()
                renamed.CopyFrom(argument)
                renamed.name = text(attribute.name)
        return resolved


def domain_of(name: str) -> str:
    return "" if name == "ai.onnx" else text(name)


def read_opsets(imports: Iterable[OperatorSetIdProto]) -> dict[str, int]:
    return {domain_of(each.domain): each.version for each in imports}


def subgraphs(attributes: Iterable[AttributeProto]) -> Iterator[tuple[str, GraphProto]]:
    for attribute in attributes:
        if attribute.HasField("g"):
            yield text(attribute.name), attribute.g
        yield from ((text(attribute.name), graph) for graph in attribute.graphs)


def _reads(node: NodeProto) -> set[str]:
    """Its inputs, and the outer values that its subgraphs use."""
    names = set(node.input)
    for _, graph in subgraphs(node.attribute):
        own = {each.name for each in graph.input} | {each.name for each in graph.initializer}
        own.update(name for inner in graph.node for name in inner.output)
        names |= {each.name for each in graph.output}.union(*map(_reads, graph.node)) - own
    return names


def in_order(nodes: Sequence[NodeProto]) -> Sequence[NodeProto]:
    """Producers first. ONNX asks for that order, but edited models lack it and still run."""
    producers = {name: at for at, node in enumerate(nodes) for name in node.output if name}
    needs = [[producers[name] for name in _reads(node) if name in producers] for node in nodes]
    if all(earlier < at for at, each in enumerate(needs) for earlier in each):
        return nodes
    try:
        sorter = TopologicalSorter({at: sorted(each) for at, each in enumerate(needs)})
        return [nodes[at] for at in sorter.static_order()]
    except CycleError:
        raise corrupt("its nodes form a cycle") from None
