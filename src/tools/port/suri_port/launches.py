"""Writes the Fortran that launches a stage, and that runs the original lines if it is declined."""

from __future__ import annotations

from .effects import Effects
from .grammar import text_with
from .liveness import ALWAYS_LIVE
from .memory import Storage
from .program import Type
from .sections import Sections, Touch, guarded, guards_of, indented, integers
from .stage import Stage
from .symbols import Scope
from .syntax import Reference, operands_of, references_in, text_of, walk
from .values import Value

LISTS = {
    "integer": ("integers", "integer(suri_port_index)"),
    "real": ("reals", "real(suri_port_real)"),
    "logical": ("flags", "logical(suri_port_flag)"),
}


def passed_numbers(stage: Stage, base: str) -> list[Value]:
    """Returns the numbers of one type that the Fortran passes, in order."""
    return [number for number in stage.numbers if number.type.base == base and number.operation != "bound"]


class Launches:
    def __init__(self, effects: Effects) -> None:
        self.effects, self.calls = effects, effects.calls
        # For each module, these are the procedures that pass what only the module can name.
        self.accessors: dict[Scope, dict[str, list[str]]] = {}
        self.imports: dict[Scope, list[str]] = {}

    def replace(self, stage: Stage, touches: list[str]) -> None:
        statement = stage.statement
        results = [
            f"{text_of(target)} = {_result(stage, number, type_)}"
            for number, (target, type_) in enumerate(stage.results)
        ]
        scope = statement.scope
        targets = [
            Touch("writes", text_of(target)) for target, _ in stage.results if self.effects.is_tracked(scope, target)
        ]
        statement.first_line.before += [*self._launch(stage), "if (suri_port_declined()) then", *indented(touches)]
        # An assignment may move an allocatable array, even if its shape stays.
        whole = [
            t
            for t in statement.targets
            if isinstance(t, Reference) and not t.arguments and guards_of(self.calls, scope, t)
        ]
        statement.last_line.after += indented([_computed(stage, *(f"array={text_of(target)}" for target in whole))])
        statement.last_line.after += (
            ["else", *indented([line for t in targets for line in t.lines()] + results)] if results else []
        )
        statement.last_line.after.append("end if")

    def replace_call(self, stage: Stage, touches: list[str]) -> None:
        assert stage.call
        statement = stage.statement
        statement.line.before += [
            *self._launch(stage),
            "if (suri_port_declined()) then",
            *indented([*touches, _computed(stage)]),
            "end if",
        ]
        stages = self.effects.plan.stages_of[statement]
        results = [(other.call.tree, _result(other, 0, other.results[0][1])) for other in stages if other.call]
        statement.line.replace(text_with(statement.tree, results))

    def _launch(self, stage: Stage) -> list[str]:
        scope = stage.statement.scope
        passed: dict[Scope, list[str]] = {scope: []}
        for number, storage in enumerate(stage.arrays):
            home, array = stage.passing.reference((storage, ()))
            size = f", {storage.symbol.layout}" if storage.symbol.layout else ""
            call = f"call suri_port_array({number}, {text_of(array)}, {integers(f'lbound({text_of(array)})')}{size})"
            passed.setdefault(home, []).extend(guarded(guards_of(self.calls, home, array), call))
        for base, (name, type_) in LISTS.items():
            runs: list[tuple[Scope, tuple[str, ...], int, list[str]]] = []
            for number, value in enumerate(passed_numbers(stage, base)):
                home, guards, text = self._number(stage, value, passed[scope])
                if not runs or runs[-1][:2] != (home, guards):
                    runs.append((home, guards, number, []))
                runs[-1][3].append(text)
            for home, guards, first, texts in runs:
                passed.setdefault(home, []).extend(
                    guarded(guards, f"call suri_port_{name}({first}, [{type_} :: {', '.join(texts)}])")
                )
        lines = passed.pop(scope)
        for number, (module, body) in enumerate(passed.items()):
            name = f"suri_port_pass_{stage.number}_{number}"
            self.accessors.setdefault(module, {})[name] = body
            if module not in scope.outwards():
                self.imports.setdefault(scope.unit, []).append(f"use {module.name}, only: {name}")
            lines.append(f"call {name}()")
        return [*lines, *self._unwanted(stage), f"call suri_port_launch({stage.number}, 0.0) ! {stage.name}"]

    def _number(self, stage: Stage, value: Value, touches: list[str]) -> tuple[Scope, tuple[str, ...], str]:
        assert isinstance(value.detail, Storage)
        home, reference = stage.passing.reference((value.detail, value.operands))
        guards, text = guards_of(self.calls, home, reference), text_of(reference)
        if value.operation not in ("input", "load"):
            test = f"{value.operation}({text})"
            return home, guards[: guards.index(test)] if test in guards else guards, test
        for inner in reversed(list(references_in(reference))):
            if self.effects.is_tracked(home, inner):
                touches += Touch("reads", text_of(inner), guards_of(self.calls, home, inner)).lines()
        return home, guards, text

    def _unwanted(self, stage: Stage) -> list[str]:
        """Lets a time loop fuse although it has a reduction, if it uses only the last step's result."""
        statement, loop = stage.statement, stage.statement.parent
        if not stage.totals or not loop or loop.kind != "do" or loop.indices[0].step:
            return []
        targets = [target for target, _ in stage.results[: len(stage.totals)]]
        earlier = [s.targets[0] for s in loop.body[: loop.body.index(statement)] if s.kind == "assign"]
        if stage.call:
            value = statement.operands[0] if statement.kind == "assign" else None
            is_root = (
                isinstance(value, Reference)
                and value.name == "sqrt"
                and self.calls.program.is_intrinsic(statement.scope, value)
            )
            value = value.arguments[0] if is_root and isinstance(value, Reference) else value
            if value is not stage.call or not isinstance(statement.targets[0], Reference):
                return []
            targets = [statement.targets[0]]
            earlier += targets
        symbols = [self.calls.symbols_in(statement.scope, target)[0] for target in targets]
        if any(not t.is_name or t not in earlier for t in targets) or any(
            s.has(*ALWAYS_LIVE) or s.common or s.is_derived for s in symbols
        ):
            return []
        own = set() if stage.call else set(walk([statement]))
        defined = set()
        for other in walk(loop.body):
            defined |= set(self.calls.defined_by(other))
            reads = (
                symbol
                for r in references_in(*other.expressions, *(o for t in other.targets for o in operands_of(t)))
                for symbol in self.calls.symbols_in(other.scope, r)
            )
            is_plain = other.kind in ("assign", "do", "concurrent", "forall", "where", "if", "continue")
            if other not in own and (
                not is_plain
                or any(not s.is_intrinsic for s in self.calls.sites[other])
                or any(s in symbols for s in reads)
            ):
                return []
        index = loop.indices[0]
        if not Sections(self.calls, False, defined).is_stable(loop.scope, index.last):
            return []
        return [f"if ({index.variable.name} < {text_of(index.last)}) call suri_port_unwanted()"]


def _result(stage: Stage, number: int, type_: Type) -> str:
    name = "logical" if type_.base == "logical" else f"{type_.base}_{max(type_.bytes, 4)}"
    return f"suri_port_{name}_result({stage.number}, {number})"


def _computed(stage: Stage, *more: str) -> str:
    values = [
        f"suri_port_number({text_of(t)} .and. .true.)" if type_.base == "logical" else text_of(t)
        for t, type_ in stage.results
    ]
    listed = [f"[real(suri_port_real) :: {', '.join(values)}]"] if values else []
    return f"call suri_port_computed({', '.join([str(stage.number), *listed, *more])})"
