"""Checks that nothing reads the temporaries that a stage keeps only as values of a point."""

from .aliases import key_of
from .calls import Calls, Site
from .liveness import ALWAYS_LIVE, Liveness
from .memory import Storage
from .stage import Stage
from .symbols import Scope, Symbol
from .syntax import Reference, Statement


class Privacy:
    def __init__(self, calls: Calls, liveness: Liveness, stages: list[Stage]) -> None:
        self.calls, self.liveness = calls, liveness
        self.stage_of = {stage.statement: stage for stage in stages if not stage.call}
        self._skipped = {statement for stage in stages for statement in stage.skipped}
        self._readers: dict[tuple[Symbol, tuple[str, ...]], str] = {}

    def reader_of(self, storage: Storage) -> str:
        """Says where the variable's value may be read after the stage, or returns nothing."""
        if any(part.symbol.has(*ALWAYS_LIVE) for part in storage.chain):
            return "through a pointer or another name"
        key = storage.chain[0].symbol, tuple(part.symbol.name for part in storage.chain[1:])
        if key not in self._readers:
            self._readers[key] = self._find_reader(*key, None, set())
        return self._readers[key]

    def _find_reader(self, root: Symbol, path: tuple[str, ...], passed: Site | None, seen: set[Symbol]) -> str:
        unit = root.scope.unit
        is_shared = unit.kind == "module" or root.common or root.has("dummy")
        if root in seen or root.has("result", *ALWAYS_LIVE) or (is_shared and self.calls.program.is_library):
            return "by a caller"
        if root.common and root.common[0] in self.liveness.uneven_blocks:
            return "through its common block"
        for statement, reference in self.liveness.readers[key_of(root)]:
            names = tuple(part.name for part in reference.parts[1:])
            is_passed = passed is not None and any(reference is actual for actual, _ in passed.pairs())
            if (
                names[: len(path)] == path[: len(names)]
                and not is_passed
                and not self._is_within_stages(statement, root, path, set())
            ):
                return f"at {statement.line.origin}; give the nest a variable of its own"
        for site in self.calls.callers[unit] if root.has("dummy") else ():
            actual = site.arguments[unit].get(root.name)
            symbols = self.calls.symbols_in(site.statement.scope, actual) if actual else []
            if isinstance(actual, Reference) and symbols:
                longer = (*(part.name for part in actual.parts[1:]), *path)
                if reader := self._find_reader(symbols[0], longer, site, seen | {root}):
                    return reader
        return "by a caller" if root.has("dummy") and not self.calls.callers[unit] else ""

    def _is_within_stages(self, statement: Statement, root: Symbol, path: tuple[str, ...], seen: set[Scope]) -> bool:
        """Says whether a statement runs only as a part of stages that set the variable before they read it."""
        if statement in self._skipped:
            return False
        for around in (statement, *statement.ancestors()):
            stage = self.stage_of.get(around)
            if stage and not any(_is_same(storage, root, path) for storage in stage.used):
                return True
        unit = statement.scope.unit
        if unit in seen or not self.calls.callers[unit]:
            return False
        return all(
            self._is_within_stages(site.statement, root, path, seen | {unit}) for site in self.calls.callers[unit]
        )


def _is_same(storage: Storage, root: Symbol, path: tuple[str, ...]) -> bool:
    names = tuple(part.symbol.name for part in storage.chain[1:])
    return key_of(storage.chain[0].symbol) == key_of(root) and names[: len(path)] == path[: len(names)]
