"""random_program.py SEED CASES FILE: writes a Fortran program of random nests.

Many carry a dependence, or alias through a pointer. Between them, the host reads and writes.
"""

import random
import sys
from pathlib import Path

INDICES = "ijk"
SIZES = {1: (9000,), 2: (190, 70), 3: (37, 21, 17)}


class Case:
    def __init__(self, name, chance):
        self.name, self.chance = name, chance
        self.rank = chance.choice((1, 2, 2, 3, 3))
        self.axes = range(self.rank)
        self.arrays = ["a", "b", "c", "d"]
        self.scalars = []

    def pick(self, *choices):
        return self.chance.choice(choices)

    def element(self, name, reach=1, is_section=False):
        subscripts = []
        for axis in self.axes:
            offset = self.chance.randint(-reach, reach) if self.chance.random() < 0.5 else 0
            whole = f"{1 + offset}:n{axis} + ({offset})"
            subscripts.append(whole if is_section else f"{INDICES[axis]} + ({offset})")
        return f"{name}({', '.join(subscripts)})"

    def leaf(self, written, is_section):
        name = self.pick(*self.arrays, "p")
        # Mostly, an array that is written is read only at the point itself.
        reach = 0 if name in written and self.chance.random() < 0.85 else 2
        choices = [self.element(name, reach, is_section)] * 5
        choices += [self.pick("0.3", "0.7_dp", "2", "factor"), self.element("single", 1, is_section)]
        if not is_section:
            axis = self.pick(*self.axes)
            index, rest = INDICES[axis], self.element(name, 0)
            chosen = self.pick(
                f"max({index} - 1, 1)",
                f"min({index} + 2, n{axis})",
                f"modulo({index}, n{axis}) + 1",
                f"n{axis} + 1 - {index}",
                f"{index} + merge(1, -1, {self.element('single', 0)} > 0)",
            )
            choices += [f"profile({index})", f"mod({index}, 3)", *self.scalars]
            choices += [rest.replace(f"{index} + (0)", chosen)] * (name not in written)
        return self.pick(*choices)

    def value(self, written, is_section=False, depth=2):
        if depth == 0:
            return self.leaf(written, is_section)
        x, y = (self.value(written, is_section, self.chance.randrange(depth)) for _ in "xy")
        u, v = f"real({x}, dp)", f"real({y}, dp)"
        return self.pick(
            f"({x} + {y})/2.0",
            f"({x} - 0.5*{y})",
            f"{x}*{y}/(1.0 + abs({x}*{y}))",
            f"max({u}, {v})",
            f"sign(sqrt(abs({u})), {v} - 0.01)",
            f"merge({u}, -{v}, {x} > {y})",
            f"({u}/(1 + abs({u})))**{self.pick(2, 3, 5, 7)}",
        )

    def statement(self, written, depth=1):
        kind = self.pick("set", "set", "set", "scalar", "if", "reduce", "cycle")
        index = self.pick(*INDICES[: self.rank])
        test = self.pick(f"{self.value(written, depth=1)} > 0.1", f"{index} > 3", "is_on")
        if kind == "if" and depth > 0:
            before = list(self.scalars)
            yes = self.statement(written, depth - 1)
            self.scalars = list(before)
            no = self.statement(written, depth - 1)
            self.scalars = before
            return [f"if ({test}) then", *yes, "else", *no, "end if"]
        if kind == "scalar":
            name, value = self.pick("s", "t"), self.value(written)
            self.scalars.append(name)
            return [f"{name} = {value}"]
        if kind == "reduce":
            value = f"real({self.value(written)}, dp)"
            return [self.pick(f"total = total + abs({value})", f"least = min(least, {value})")]
        if kind == "cycle":
            return [f"if ({test}) cycle"]
        return [f"{self.element(self.pick(*written), self.pick(0, 0, 0, 1))} = {self.value(written)}"]

    def loops(self):
        written = self.chance.sample([*self.arrays, "p"], self.pick(1, 1, 2))
        # Rarely, a scalar is read before this iteration has set it.
        self.scalars = ["s"] if self.chance.random() < 0.05 else []
        body = [line for _ in range(self.pick(1, 2, 3)) for line in self.statement(written)]
        body.append(f"{self.element(written[0], 0)} = {self.value(written)}")
        for axis in self.pick(self.axes, self.axes, self.axes[::-1]):
            bounds = self.pick(*[f"1, n{axis}"] * 4, f"2, n{axis} - 1", f"n{axis}, 1, -1", f"1, n{axis}, 2")
            body = [f"do {INDICES[axis]} = {bounds}", *body, "end do"]
        return body

    def sections(self):
        name = self.pick(*self.arrays, "p")
        line = f"{self.element(name, 1, True)} = {self.value([], True)}"
        return [self.pick(line, line, f"where ({self.element(self.pick(*self.arrays), 1, True)} > 0) {line}")]

    def edge(self):
        name, axis = self.pick(*self.arrays), self.pick(*self.axes)

        def layer(subscript):
            return f"{name}({', '.join(subscript if other == axis else ':' for other in self.axes)})"

        last = f"n{axis}"
        to, source = self.pick(("0", last), (f"{last} + 1", "1"), ("-1:0", "2:1:-1"), (f"{last} + 1", last))
        return [f"{layer(to)} = {layer(source)}"]

    def host(self):
        point = ", ".join(str(self.chance.randint(1, 9)) for _ in self.axes)
        name = self.pick(*self.arrays, "p")
        return [
            self.pick(f"{name}({point}) = random()", f"factor = {name}({point})", f"p => {self.pick(*self.arrays)}")
        ]

    def lines(self):
        shape = ", ".join(":" * self.rank)
        sizes = "; ".join(f"n{axis} = {size} + extra" for axis, size in enumerate(SIZES[self.rank]))
        lines = [
            f"subroutine {self.name}(extra)",
            "use checks",
            f"real(dp), allocatable, target, dimension({shape}) :: {', '.join(self.arrays)}",
            f"real, allocatable :: single({shape})",
            f"real(dp), pointer :: p({shape})",
            "real(dp) :: s, t, total, least, factor, profile(9100)",
            "integer :: i, j, k, n0, n1, n2, step, extra",
            "logical :: is_on",
            f"{sizes}; s = 0; total = 0; least = 9; factor = 0.4; is_on = random() > 0",
        ]
        for name in (*self.arrays, "single"):
            bounds = (f"{self.pick(-2, -2, -3)}:n{axis} + {self.pick(2, 2, 3)}" for axis in self.axes)
            lines.append(f"allocate ({name}({', '.join(bounds)}))")
            lines.append(f"{name} = reshape(noise(size({name})), shape({name}))")
        lines += ["profile = noise(size(profile))", f"p => {self.pick(*self.arrays)}", "do step = 1, 3"]
        for _ in range(self.pick(3, 4, 5)):
            lines += self.pick(self.loops, self.loops, self.loops, self.sections, self.edge, self.host)()
        results = f"call show('{self.name}', [{', '.join(self.arrays)}, least, factor])"
        return [*lines, "end do", results, f"call show_sum('{self.name}', total)", "end subroutine"]


def program(seed, count):
    chance = random.Random(seed)
    names = [f"case_{number}" for number in range(count)]
    lines = [line for name in names for line in Case(name, chance).lines()]
    lines += ["program random_nests", *(f"call {name}(command_argument_count())" for name in names), "end program"]
    return "".join("&\n&".join(line[at : at + 100] for at in range(0, len(line), 100)) + "\n" for line in lines)


if __name__ == "__main__":
    Path(sys.argv[3]).write_text(program(int(sys.argv[1]), int(sys.argv[2])))
