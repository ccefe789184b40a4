"""Fortran's elemental intrinsic functions, and its powers."""

from functools import reduce

from .memory import Storage
from .program import DOUBLE, INTEGER, LOGICAL, Type, quotient
from .values import Graph, Refusal, Value, reachable

# These have the same meaning in C++.
LIBRARY = {
    name: name
    for name in """sqrt exp log log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc atan2
    hypot""".split()
} | {"gamma": "tgamma", "aint": "trunc", "anint": "round"}
OLD_NAMES = {f"d{name}": name for name in (*LIBRARY, "abs", "sign", "mod", "dim")} | {
    "alog": "log",
    "alog10": "log10",
    "iabs": "abs",
    "isign": "sign",
    "amod": "mod",
    "idim": "dim",
    "amax1": "max",
    "dmax1": "max",
    "max0": "max",
    "amin1": "min",
    "dmin1": "min",
    "min0": "min",
    "float": "real",
    "sngl": "real",
    "dfloat": "dble",
    "ifix": "int",
    "idint": "int",
    "idnint": "nint",
    "ieee_is_nan": "isnan",
}
ROUNDINGS = {"int": "", "nint": "round", "floor": "floor", "ceiling": "ceil"}
BITS = {"iand": "&", "ior": "|", "ieor": "^"}
CONVERSIONS = ("real", *ROUNDINGS)
ELEMENTALS = {*LIBRARY, *CONVERSIONS, *BITS, *"dble abs sign mod modulo min max dim isnan".split()}

# An optimising gfortran multiplies x**n together from this power and the rest.
POWER_SPLITS = (0, 1, 1, 2, 2, 3, 3, 4, 4, 6, 5, 6, 6, 10, 7, 9, 8)


def apply(graph: Graph, name: str, operands: list[Value], result: Type) -> Value:
    """`result` is the type that a conversion gives."""
    first = operands[0]
    if name in ("real", "dble"):
        return graph.convert(first, result)
    if name in ROUNDINGS:
        is_rounded = ROUNDINGS[name] and first.type.base == "real"
        return graph.convert(graph.make(ROUNDINGS[name], first.type, (first,)) if is_rounded else first, result)
    if name in ("min", "max"):
        return reduce(lambda a, b: graph.extreme(name, a, b), operands)
    alike = graph.alike(*operands)
    type_, numbers = (alike[0].type, [value.constant for value in alike if value.constant is not None])
    if name == "isnan":
        return graph.make("/=", LOGICAL, (first, first))
    if name == "dim":
        return graph.extreme("max", graph.arithmetic("-", *alike), graph.zero)
    if name in LIBRARY:
        name = "atan2" if name == "atan" and len(alike) == 2 else name
        if type_.base != "real" or len(alike) != (2 if name in ("atan2", "hypot") else 1):
            raise Refusal(f"it calls {name} in a way that a stage cannot")
        return graph.make(LIBRARY[name], type_, alike)
    if len(numbers) == len(alike) and (folded := _fold(name, numbers)) is not None:
        return graph.integer(folded, type_)
    return graph.make(BITS.get(name, name), type_, alike)


def _fold(name: str, numbers: list[int]) -> int | None:
    a, b = numbers[0], numbers[-1]
    if name in ("mod", "modulo"):
        return None if b == 0 else a % b if name == "modulo" else a - b * quotient(a, b)
    return {"abs": abs(a), "sign": abs(a) if b >= 0 else -abs(a), "iand": a & b, "ior": a | b, "ieor": a ^ b}[name]


def power(graph: Graph, base: Value, exponent: Value) -> Value:
    count = exponent.constant
    if exponent.type.base == "real":
        base, exponent = graph.alike(base, exponent)
        if exponent.operation == "number" and float(str(exponent.detail)) == 2:
            return graph.arithmetic("*", base, base)
        return graph.make("pow", base.type, (base, exponent))
    if base.constant is not None and count is not None and 0 <= count < 64:
        return graph.integer(base.constant**count, base.type)
    if base.constant == -1 and count is None:
        return graph.subtract(
            graph.one,
            graph.multiply(graph.integer(2), graph.make("&", exponent.type, graph.alike(exponent, graph.one))),
        )
    if base.type.base == "integer" and (count is None or not 0 <= count < len(POWER_SPLITS)):
        raise Refusal("it raises an integer to a power that is not a small constant")
    if count is None:
        return graph.make("power", base.type, (base, graph.convert(exponent, INTEGER)))
    if not -1 <= count <= 2 and base.type.base == "real" and _is_constant(base):
        # The compiler rounds a constant's power only once.
        return graph.convert(
            graph.make("pow", DOUBLE, (graph.convert(base, DOUBLE), graph.convert(exponent, DOUBLE))), base.type
        )
    if abs(count) >= len(POWER_SPLITS):
        raise Refusal(f"it has the exponent {count}; write it as a real number")
    if count <= 0:
        return (
            graph.arithmetic("/", graph.one, power(graph, base, graph.integer(-count)))
            if count
            else graph.convert(graph.one, base.type)
        )
    if count == 1:
        return base
    parts = (POWER_SPLITS[count], count - POWER_SPLITS[count])
    return graph.arithmetic("*", *(power(graph, base, graph.integer(part)) for part in parts))


def _is_constant(value: Value) -> bool:
    return value.is_invariant and all(
        part.operation not in ("input", "load", "bound")
        or (isinstance(part.detail, Storage) and part.detail.symbol.has("parameter"))
        for part in reachable([value])
    )


def limit(graph: Graph, name: str, type_: Type) -> Value:
    """Returns `huge`, `tiny` or `epsilon`."""
    if type_.base == "integer":
        return graph.integer(2 ** (8 * type_.bytes - 1) - 1, type_ if type_.bytes > 4 else INTEGER)
    digits, exponent = (24, 127) if type_.bytes == 4 else (53, 1023)
    epsilon = 2.0 ** (1 - digits)
    number = {"epsilon": epsilon, "tiny": 2.0 ** (1 - exponent), "huge": (2 - epsilon) * 2.0**exponent}[name]
    return graph.make("number", type_, (), repr(number))
