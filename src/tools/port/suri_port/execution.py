"""Runs the statements of a nest at one point, with its calls inlined."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

from .calls import Calls
from .evaluation import MAX_UNROLLED, REDUCTIONS, Positions
from .inlining import Inliner
from .intrinsics import OLD_NAMES
from .memory import Element, Memory
from .places import Place, factors_of
from .program import Type
from .symbols import Symbol
from .syntax import Branch, Expression, Index, Operation, Reference, Statement, Triplet, references_in, walk
from .values import Refusal, Value

# Where a list of statements has jumped to: the end of a loop's body, beyond a loop, or a return.
Jump = tuple[str, Statement | None] | None

ALWAYS_UNROLLED = 4


class Executor:
    def __init__(self, calls: Calls, nest: Statement, memory: Memory, unrolled: int) -> None:
        """An inner loop or a dimension of up to `unrolled` elements is written out."""
        self.calls, self.nest, self.memory, self.graph = calls, nest, memory, memory.graph
        self.inliner = Inliner(calls, nest.scope, memory, lambda body: self._run_all(body, ("return", None)))
        self.evaluator = self.inliner.evaluator
        self.unrolled = unrolled
        self.short_lengths: set[int] = set()
        self.reads_first = False
        self.skipped: set[Statement] = set()
        self._leading, inner = [], nest
        while inner.is_loop:
            self._leading.append(inner)
            body = [statement for statement in inner.body if statement.kind != "continue"]
            if len(body) != 1:
                break
            inner = body[0]

    def run(self) -> None:
        nest = self.nest
        self.reads_first = nest.kind == "assign" or (nest.kind in ("where", "forall") and len(list(walk([nest]))) == 2)
        if self._run_all([nest], None):
            raise Refusal("it jumps out of its loops")

    def run_reduction(self, call: Reference) -> tuple[Element, Type]:
        """Runs an intrinsic such as `sum`, and returns a variable that stands for its result."""
        result = self.evaluator.local(Symbol(call.name, self.nest.scope))
        element: Element = (result.storage, ())
        return element, self._reduce_array(element, call, 1)

    def _run_all(self, statements: list[Statement], end: Jump) -> Jump:
        """Reaching the end of the statements means the same as the jump `end`."""
        for number, statement in enumerate(statements):
            try:
                with self.evaluator.within(statement.scope):
                    if self._keeps_extreme(statement):
                        continue
                    if statement.kind in ("if", "select"):
                        # After a jump, the rest runs only on the other side, so it joins each side.
                        jumps = any(s.kind in ("cycle", "exit", "return", "goto") for s in walk([statement]))
                        jump = self._choose(
                            statement, statements[number + 1 :] if jumps else [], end if jumps else None
                        )
                        if jumps:
                            return jump
                    else:
                        jump = self._run(statement)
            except Refusal as refusal:
                refusal.origin = refusal.origin or statement.line.origin
                raise
            if jump:
                return None if jump == end else jump
        return None

    def _run(self, statement: Statement) -> Jump:
        kind = statement.kind
        if kind == "assign":
            self._assign(statement.targets[0], statement.operands[0])
        elif kind in ("do", "concurrent", "forall"):
            return self._loop(statement, statement.indices[::-1])
        elif kind == "where":
            self._where(statement)
        elif kind == "call":
            self.inliner.inline(next(site for site in self.calls.sites[statement] if not site.is_function), ())
        elif (
            kind in ("associate", "block")
            and len(statement.branches) == 1
            and statement.branches[0].line is statement.line
        ):
            scope = statement.branches[0].scope
            with self.evaluator.within(
                scope, {s: self.inliner.associated(s, s.selector, ()) for s in scope.symbols() if s.selector}
            ):
                self.inliner.add_locals(scope)
                return self._run_all(statement.body, None)
        elif kind in ("cycle", "exit", "goto", "return"):
            return self._jump(statement)
        elif kind != "continue":
            what = {
                "io": "input or output",
                "point": "a pointer assignment",
                "while": "a `do while` loop",
                "omp": "an OpenMP construct",
                "other": "a jump",
            }
            effect = "effect" if kind in ("io", "stop") else ""
            raise Refusal(f"it has {what.get(kind, f'a statement `{kind}`')}; move that out of the loops", effect)
        return None

    def _jump(self, statement: Statement) -> Jump:
        if statement.kind == "return" and not statement.operands:
            return "return", None
        for loop in statement.ancestors():
            if statement.kind == "goto":
                last = loop.body[-1] if loop.is_loop else None
                if last and last.kind == "continue" and [last.line.label] == statement.destinations:
                    return "cycle", loop
            elif statement.destinations == [loop.line.name] or (loop.is_loop and not statement.destinations):
                return statement.kind, loop
        raise Refusal("it has a `goto`; use `if` or `cycle`")

    def _choose(self, statement: Statement, rest: list[Statement], end: Jump) -> Jump:
        branches = sorted(statement.branches, key=lambda branch: not branch.tests)

        def from_branch(number: int) -> Jump:
            if number == len(branches) or not branches[number].tests:
                return self._run_all([*(s for branch in branches[number:] for s in branch.body), *rest], end)
            condition, finished = self._test(statement, branches[number]), []

            def taken() -> Jump:
                jump = self._run_all(branches[number].body + rest, end)
                finished.append(jump)
                return jump

            try:
                jumps = self.memory.branch(condition, taken, lambda: from_branch(number + 1))
            except Refusal as refusal:
                # A branch that prints or stops is seldom taken, and then the Fortran runs.
                is_open = condition.is_invariant and self.memory.known.get(condition, condition.constant) is None
                if refusal.kind != "effect" or finished or not is_open:
                    raise
                self.memory.require(self.graph.negation(condition), "a branch that prints or stops is taken")
                called = self.calls.and_callees(self.calls.called_within(branches[number].body))
                self.skipped |= set(walk([*branches[number].body, *(s for callee in called for s in callee.body)]))
                return from_branch(number + 1)
            if jumps[0] != jumps[1]:
                raise Refusal("whether it leaves a loop depends on the data", "dependence")
            return jumps[0]

        return from_branch(0)

    def _test(self, statement: Statement, branch: Branch) -> Value:
        graph, value = self.graph, self.evaluator.value
        if statement.kind == "if":
            return value(branch.tests[0])
        selector, holds = self.evaluator.integer(statement.operands[0]), graph.false
        for test in branch.tests:
            bounds = [(">=", test.first), ("<=", test.last)] if isinstance(test, Triplet) else [("==", test)]
            tests = (graph.compare(sign, selector, value(bound)) for sign, bound in bounds if bound)
            holds = graph.either(holds, reduce(graph.both, tests))
        return holds

    def _is_unrolled(self, length: Value, is_leading: bool) -> bool:
        count = length.constant
        if count is None or count > MAX_UNROLLED or (is_leading and count > ALWAYS_UNROLLED):
            return False
        self.short_lengths.add(count)
        return count <= self.unrolled

    def _loop(self, loop: Statement, indices: list[Index]) -> Jump:
        evaluator, graph, memory = self.evaluator, self.graph, self.memory
        if not indices:
            tests = loop.branches[0].tests
            mask = evaluator.value(tests[0]) if tests else graph.true
            return memory.branch(mask, lambda: self._run_all(loop.body, ("cycle", loop)), lambda: None)[0]
        index = indices[0]
        symbol = self.calls.symbols_in(loop.scope, index.variable)[0]
        first, last = evaluator.integer(index.first), evaluator.integer(index.last)
        step = evaluator.integer(index.step) if index.step else graph.one
        length = evaluator.extent(first, last, step)
        # The index of `do concurrent` is not the variable of that name.
        with evaluator.within(loop.scope, {} if loop.kind == "do" else {symbol: evaluator.local(symbol)}):
            variable = self._element(evaluator.place(index.variable), ())

            def iteration(value: Value) -> Jump:
                memory.write(variable, value)
                return self._loop(loop, indices[1:])

            def parallel(value: Value) -> None:
                if iteration(value):
                    raise Refusal("it leaves a loop early", "dependence")

            is_near = length.constant is not None and length.constant <= MAX_UNROLLED and not first.is_invariant
            # Writing a `forall` out would let an iteration see what an earlier one has written.
            may_unroll = memory.loops and loop.kind != "forall"
            if may_unroll and (is_near or self._is_unrolled(length, loop in self._leading)):
                for number in range(length.constant or 0):
                    if jump := iteration(graph.add(first, graph.multiply(step, graph.integer(number)))):
                        return None if jump == ("exit", loop) else jump
            elif step.constant in (1, -1):
                memory.loop(*((first, last) if step.constant == 1 else (last, first)), symbol.name, parallel)
            elif step.is_invariant and first.is_invariant:
                memory.loop(
                    graph.zero,
                    graph.add(length, -1),
                    symbol.name,
                    lambda n: parallel(graph.add(first, graph.multiply(step, n))),
                )
            else:
                raise Refusal(
                    f"the bounds of the loop over {symbol.name} change within the nest; make the nest rectangular"
                )
            memory.write(variable, graph.add(first, graph.multiply(step, graph.extreme("max", length, graph.zero))))
        return None

    def _over(
        self, extents: Positions, target: Place | None, body: Callable[[list[Positions]], None], unrolls: bool = True
    ) -> None:
        """Opens a loop for each long dimension, and gives `body` the positions along the short ones."""
        graph = self.graph
        starts = (
            [first if step is graph.one else graph.zero for first, step in target.subscripts if step] if target else []
        )
        is_short = [unrolls and self._is_unrolled(extent, False) for extent in extents]

        def from_dimension(number: int, chosen: dict[int, Value]) -> None:
            if number < 0:
                each = [
                    iter(at)
                    for at in self.evaluator.positions(tuple(e for e, s in zip(extents, is_short, strict=True) if s))
                ]
                body([tuple(chosen.get(n) or next(short) for n in range(len(extents))) for short in each])
            elif is_short[number]:
                from_dimension(number - 1, chosen)
            else:
                first = starts[number] if starts and starts[number].is_invariant else graph.zero
                last = graph.add(graph.add(first, extents[number]), -1)
                self.memory.loop(
                    first,
                    last,
                    "ijklmno"[number],
                    lambda i: from_dimension(number - 1, chosen | {number: graph.subtract(i, first)}),
                )

        from_dimension(len(extents) - 1, {})

    def _element(self, place: Place, at: Positions) -> Element:
        subscripts = place.at(self.graph, at)
        if any(f.axes and f.operation != "axis" or f.is_stale for s in subscripts for f in factors_of(s)):
            raise Refusal(f"the data choose which element of {place.storage.name} it writes", "dependence")
        return place.storage, subscripts

    def _assign(self, left: Expression, right: Expression) -> None:
        evaluator, memory = self.evaluator, self.memory
        target = evaluator.place(left)
        if not target.extents:
            element = self._element(target, ())
            if not self._reduce(element, left, right):
                memory.write(element, evaluator.value(right))
            return
        shape = evaluator.shape(right)
        if shape and target.storage.symbol.has("allocatable") and isinstance(left, Reference) and not left.arguments:
            for own, given in zip(target.extents, shape, strict=False):
                memory.require(self.graph.compare("==", own, given), "the assignment allocates its array anew")

        def assign(each: list[Positions]) -> None:
            values = [evaluator.value(right, at) for at in each]
            for at, value in zip(each, values, strict=True):
                memory.write(self._element(target, at), value)

        # A size that is only known on the right may still be a small constant.
        extents = tuple(
            b if a.constant is None and b.constant is not None else a
            for a, b in zip(target.extents, shape or target.extents, strict=False)
        )
        self._over(extents, target, assign)

    def _where(self, statement: Statement) -> None:
        evaluator = self.evaluator
        assignments = [s for s in walk([statement]) if s.kind == "assign"]
        if not assignments or any(not site.is_intrinsic for s in walk([statement]) for site in self.calls.sites[s]):
            raise Refusal("its `where` calls a function")

        def run(inner: Statement, at: Positions, number: int = 0) -> None:
            if inner.kind == "assign":
                element = self._element(evaluator.place(inner.targets[0]), at)
                self.memory.write(element, evaluator.value(inner.operands[0], at))
            elif number < len(inner.branches):
                branch = inner.branches[number]
                mask = evaluator.value(branch.tests[0], at) if branch.tests else self.graph.true
                self.memory.branch(mask, lambda: run_each(branch.body, at), lambda: run(inner, at, number + 1))

        def run_each(statements: list[Statement], at: Positions) -> None:
            for inner in statements:
                run(inner, at)

        target = evaluator.place(assignments[0].targets[0])
        self._over(target.extents, target, lambda each: run(statement, each[0]), False)

    def _reduce(self, element: Element, left: Expression, right: Expression) -> bool:
        """Takes `s = s + term` and `s = max(s, term)` as contributions, if nothing has set `s`."""
        kind, terms = "sum", _signed_terms(right)
        if isinstance(right, Reference) and (site := self.calls.site_of(right)) and site.is_intrinsic:
            kind, terms = (OLD_NAMES.get(right.name, right.name), [(1, term) for term in right.arguments])
        if (
            kind not in ("sum", "min", "max")
            or (1, left) not in terms
            or len(terms) < 2
            or not self.memory.can_reduce(element, kind)
        ):
            return False
        terms.remove((1, left))
        for sign, term in terms:
            site = self.calls.site_of(term)
            is_large = (
                site and site.is_intrinsic and REDUCTIONS.get(site.name) == kind and site.name not in ("any", "all")
            )
            if (
                site
                and is_large
                and not all(self._is_unrolled(e, False) for e in self.evaluator.reduced_shape(site.reference))
            ):
                self._reduce_array(element, site.reference, sign)
            else:
                self._contribute(element, kind, self.evaluator.value(term), sign)
        return True

    def _keeps_extreme(self, statement: Statement) -> bool:
        """Takes `if (term > greatest) greatest = term` as a contribution."""
        if statement.kind != "if" or len(statement.branches) > 1 or [s.kind for s in statement.body] != ["assign"]:
            return False
        test, (left,), (right,) = (
            statement.branches[0].tests[0],
            statement.body[0].targets,
            statement.body[0].operands,
        )
        if (
            not isinstance(test, Operation)
            or test.operator[0] not in "<>"
            or test.operands not in ((left, right), (right, left))
        ):
            return False
        kind = "max" if (test.operator[0] == ">") == (test.operands[0] == right) else "min"
        element = self._element(self.evaluator.place(left), ())
        if not self.memory.can_reduce(element, kind):
            return False
        self._contribute(element, kind, self.evaluator.value(right))
        return True

    def _contribute(self, element: Element, kind: str, term: Value, sign: int = 1) -> None:
        type_ = element[0].type or term.type
        if type_.base != "real" and (term.type.base != "integer" or type_.bytes > 4):
            raise Refusal(f"{element[0].name} is an integer that a reduction cannot hold exactly")
        self.memory.contribute(element, kind, term if sign > 0 else self.graph.negate(term))

    def _reduce_array(self, element: Element, call: Reference, sign: int) -> Type:
        evaluator, types = self.evaluator, []
        shape = evaluator.reduced_shape(call)
        if "dim" in evaluator.arguments(call) and len(shape) > 1:
            raise Refusal(f"it takes {call.name} along one dimension")

        def add(each: list[Positions]) -> None:
            for at in each:
                mask, term = evaluator.reduced_term(call, at)
                types.append(term.type)
                self.memory.branch(
                    mask, partial(self._contribute, element, REDUCTIONS[call.name], term, sign), lambda: None
                )

        arrays = [r for r in references_in(*call.arguments) if evaluator.is_variable(r)]
        places = [place for place in map(evaluator.place, arrays) if len(place.extents) == len(shape)]
        self._over(shape, places[-1] if places else None, add)
        if not types:
            raise Refusal(f"it takes {call.name} of no element")
        return types[0]


def _signed_terms(expression: Expression) -> list[tuple[int, Expression]]:
    if isinstance(expression, Operation) and expression.operator in "+-" and len(expression.operands) == 2:
        left, right = expression.operands
        return [*_signed_terms(left), (1 if expression.operator == "+" else -1, right)]
    return [(1, expression)]
