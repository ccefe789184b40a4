"""The analysis at its slowest and plainest: a stored graph, and a walk through all of it for each instruction."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise


@dataclass(eq=False)
class Node:
    instruction: object
    sources: list
    addresses: list  # of both operands and the result, in elements; 0 for none


def partitions(nodes, instruction):
    """Lists, for each timestamp, the instances as their order and their addresses."""
    timestamps, found, order = {}, defaultdict(list), 0
    for node in nodes:
        timestamps[node] = max((timestamps.get(source, 0) for source in node.sources), default=0)
        if node.instruction == instruction:
            timestamps[node] += 1
            found[timestamps[node]].append((order, tuple(node.addresses)))
            order += 1
    return found.values()


def runs(addresses, allowed):
    """Yields each run in a sorted list, whose constant strides are allowed."""
    strides = [tuple(y - x for x, y in zip(*pair, strict=True)) for pair in pairwise(addresses)]
    first = 0
    while first < len(strides):
        last = first
        if allowed(strides[first]):
            while last < len(strides) and strides[last] == strides[first]:
                last += 1
            yield addresses[first : last + 1]
        first = last + 1


def classify(partition):
    """Counts a partition's instances at unit stride and at other strides, by the rules in the manual."""
    left = Counter(addresses for _, addresses in partition)

    def take(key, allowed):
        return sum(left.pop(addresses) for run in list(runs(sorted(left, key=key), allowed)) for addresses in run)

    def is_unit(strides):
        return set(strides) <= {0, 1}

    unit = take(None, is_unit) + take(lambda addresses: (addresses[1], addresses[0], addresses[2]), is_unit)
    broadcasts = {x for (m, x), (n, y) in pairwise(partition) if x == y and n == m + 1}
    unit += sum(left.pop(addresses, 0) for addresses in broadcasts)
    other = take(None, lambda _: True)
    return unit + sum(copies for copies in left.values() if copies > 1), other


def shares(parts):
    """Returns the operations of all parts, and how many of them are at unit stride and at other strides."""
    counts = [
        classify(partition)
        for nodes in parts
        for instruction in {node.instruction for node in nodes}
        for partition in partitions(nodes, instruction)
    ]
    return sum(map(len, parts)), sum(unit for unit, _ in counts), sum(other for _, other in counts)
