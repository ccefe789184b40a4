"""On seeded random nests, suri-simd counts exactly what a stored graph gives. SURI_SIMD_SEED chooses other nests."""

import itertools
import os
import random
import unittest

from stored_graph import Node, shares
from tool import analyse

ARRAY = 4096
FIRST = 10**6  # the address of the first element
TABLE = [i * i * 31 % 97 for i in range(ARRAY)]


class Nest:
    """Subscripts and tests are expressions that C and Python read alike."""

    def __init__(self, chance):
        self.chance = chance
        self.trips = [chance.randint(*trips) for trips in chance.choice([[(40, 90)], [(6, 12)] * 2, [(4, 6)] * 3])]
        self.indices = "ijk"[: len(self.trips)]
        self.steps = chance.choice([1, 1, 3])
        self.strides = chance.choice([[256, 16, 1][-len(self.trips) :], [1, 16, 256][: len(self.trips)]])
        self.statements = [self.statement() for _ in range(chance.randint(1, 4))]

    def element(self):
        chance = self.chance
        factors = [stride * chance.choice([1] * 12 + [0, 2, -1]) for stride in self.strides]
        subscript = " + ".join(f"{factor} * {index}" for factor, index in zip(factors, self.indices, strict=True))
        offset = 1500 + sum(stride * chance.choice([0, 0, 0, 1, -1, -1, -3]) for stride in self.strides)
        subscript = f"{subscript} + {offset} + 1024"
        if chance.random() < 0.08:
            subscript = f"table[({subscript}) % {ARRAY}]"
        return ("element", f"{subscript} + {chance.randrange(3) * 2 * ARRAY}")

    def place(self):
        return ("scalar", self.chance.choice("xy")) if self.chance.random() < 0.2 else self.element()

    def expression(self, depth):
        roll = self.chance.random()
        if depth == 0 or roll < 0.2:
            return self.place()
        if roll < 0.3:
            return ("call", self.expression(depth - 1))
        return ("operation", self.chance.choice("++-**/"), self.expression(depth - 1), self.expression(depth - 1))

    def statement(self):
        test = self.chance.choice(["1"] * 4 + [f"{self.chance.choice(self.indices)} % 3", f"{self.indices[-1]} > 1"])
        return test, self.place(), ("operation", "+", self.expression(self.chance.randint(0, 2)), self.place())

    def text(self, term):
        match term:
            case ("element", subscript):
                return f"memory[{subscript}]"
            case ("scalar", name):
                return name
            case ("call", argument):
                return f"same({self.text(argument)})"
            case ("operation", sign, left, right):
                return f"({self.text(left)} {sign} {self.text(right)})"

    def source(self, name):
        loops = "".join(f"for (int {i} = 0; {i} < {n}; ++{i}) " for i, n in zip(self.indices, self.trips, strict=True))
        body = "".join(f"if ({test}) {self.text(to)} = {self.text(value)};\n" for test, to, value in self.statements)
        # Every iteration touches new memory, so only the outermost loop is a time loop.
        return f"""void {name}(void) {{ double x = memory[0], y = memory[1];
            for (int step = 0; step < {self.steps}; ++step) {{ int n = 0;
                {loops}{{ visited[n++] = 1;\n{body}}} }} }}\n"""

    def parts(self):
        """Runs the nest on values that are pairs of a node and the address that they were loaded from."""
        memory, scalars, parts = {}, {"x": (None, FIRST), "y": (None, FIRST + 1)}, []

        def value_of(term, names):
            match term:
                case ("element", subscript):
                    address = eval(subscript, names) + FIRST
                    return memory.get(address), address
                case ("scalar", name):
                    return scalars[name]
                case ("call", argument):
                    return value_of(argument, names)
                case ("operation", _, left, right):
                    sources, addresses = zip(value_of(left, names), value_of(right, names), strict=True)
                    parts[-1].append(Node(id(term), sources, [*addresses, 0]))
                    return parts[-1][-1], 0

        for _ in range(self.steps):
            parts.append([])
            for point in itertools.product(*map(range, self.trips)):
                names = dict(zip(self.indices, point, strict=True), table=TABLE)
                for test, (kind, target), term in self.statements:
                    if not eval(test, names):
                        continue
                    node, _ = value_of(term, names)
                    if kind == "scalar":
                        scalars[target] = node, 0
                    else:
                        node.addresses[2] = eval(target, names) + FIRST
                        memory[node.addresses[2]] = node
        return parts


class RandomLoops(unittest.TestCase):
    def test_against_a_stored_graph(self):
        chance = random.Random(int(os.environ.get("SURI_SIMD_SEED", "1")))
        nests = {f"nest_{number}": Nest(chance) for number in range(60)}
        source = f"double memory[{7 * ARRAY}]; int visited[256], table[] = {{{', '.join(map(str, TABLE))}}};\n"
        source += "__attribute__((noinline)) double same(double x) { return x; }\n"
        source += "".join(nest.source(name) for name, nest in nests.items())
        source += f"int main(void) {{ {''.join(f'{name}(); ' for name in nests)}}}\n"
        result = analyse({"nests.c": source}, "-O0", "-ffp-contract=off")
        self.assertEqual(result.status, 0, result.errors)
        functions, totals = result.functions, []
        for name, nest in nests.items():
            totals.append(shares(nest.parts()))
            found = functions[name]
            counts = (round(found[share] * found["operations"]) for share in ("unit_stride", "other_stride"))
            with self.subTest(nest.source(name)):
                self.assertEqual((found["operations"], *counts), totals[-1])
        operations, unit, other = map(sum, zip(*totals, strict=True))
        self.assertGreater(min(unit, other, operations - unit - other), operations / 50, "the nests are too alike")
