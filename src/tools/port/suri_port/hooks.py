"""Inserts the calls that keep the host's arrays right wherever the remaining Fortran uses them."""

from __future__ import annotations

import re

from .calls import Site
from .effects import RELEASE_ALL, Effect, Effects
from .launches import Launches
from .sections import EVERYWHERE, Sections, Touch, guarded, indented, integers, whole
from .symbols import Scope, Symbol
from .syntax import Expression, Keyword, Line, Reference, Statement, named, references_in, text_of, walk

# A loop that touches scattered elements fetches them one by one, up to this many.
MAX_SCATTERED = 256
# These are the values of `Passing` in program.hpp.
MAY_COPY, COPIES, WRITES_LATER = range(3)


class Hooks:
    def __init__(self, effects: Effects, launches: Launches) -> None:
        self.effects, self.launches, self.plan, self.calls = (effects, launches, effects.plan, effects.calls)
        self._exit_lines: list[str] = []

    def add_to(self, unit: Scope) -> None:
        self._exit_lines = self._at_exit(unit) if unit.is_procedure else []
        self._add_all(unit.body)
        if unit.body and unit.is_procedure:
            fresh = [s for s in self._own_arrays(unit) if not s.has("allocatable")]
            unit.body[0].first_line.entry += [f"call suri_port_fresh({symbol.name})" for symbol in fresh]
        if end := unit.contains or unit.end:
            end.before += self._exit_lines
        if unit in self.plan.launching and "pure" in unit.prefixes:
            unit.header.replace(re.sub(r"\bpure\b\s*", "", unit.header.text, count=1, flags=re.IGNORECASE))

    def _own_arrays(self, unit: Scope) -> list[Symbol]:
        own = (s for s in unit.symbols() if not s.is_saved and not s.has("dummy", "pointer", "result", "parameter"))
        return [symbol for symbol in own if self.effects.is_tracked_symbol(symbol)]

    def _at_exit(self, unit: Scope) -> list[str]:
        is_entry = not self.calls.callers[unit] and unit.parent is None or "bind" in unit.prefixes
        if self.calls.program.is_library and (unit.parent is None or unit.parent.kind == "module"):
            is_entry |= (
                unit.parent is None
                or unit.parent.access.get(unit.name, unit.parent.is_public)
                or unit in self.calls.indirect | self.calls.specifics
            )
        scopes = [unit, *dict.fromkeys(s.scope for s in walk(unit.body) if s.scope is not unit)]
        ends = [
            s
            for scope in scopes
            for s in scope.symbols()
            if not s.is_saved and not s.has("dummy", "pointer", "associate")
        ]
        sites = self.calls.callers[unit]
        given = [(site, actual, dummy) for site in sites for actual, dummy in site.pairs() if dummy.scope is unit]
        ends += [
            dummy
            for site, actual, dummy in given
            if dummy.has("value") or not self.calls.symbols_in(site.statement.scope, actual)
        ]
        if (is_entry and unit in self.plan.launching) or any(map(self.effects.owns_tracked, ends)):
            return ["call suri_port_release_all()"]
        verbs = dict.fromkeys(self._own_arrays(unit), "forget")
        for site, actual, dummy in given:
            if self.effects.is_tracked_symbol(dummy) and self.effects.copying(site, actual, dummy):
                verbs[dummy] = (
                    "release_copy" if self.effects.encloses(site) and verbs.get(dummy) != "release" else "release"
                )
        verbs |= {s: "release" for s in unit.symbols() if s.has("result") and self.effects.is_tracked_symbol(s)}
        return [line for s, verb in verbs.items() for line in whole(self.calls, verb, unit, named(s.name)).lines()]

    def _add_all(self, statements: list[Statement]) -> None:
        for statement in statements:
            stages = self.plan.stages_of.get(statement, [])
            if stages and not stages[0].call:
                self.launches.replace(stages[0], self._hoisted(statement, True) or [])
                continue
            for stage in stages:
                assert stage.call
                own = [
                    e
                    for e in self.effects.of(statement)
                    if any(e.reference is r for r in references_in(stage.call)) or e is RELEASE_ALL
                ]
                self.launches.replace_call(stage, _lines(self._touches(statement, own, Sections(self.calls, True))))
            is_sealed = self.plan.is_sealed(statement)
            if is_sealed or (statement.is_loop and not self.plan.launches(statement)):
                if (lines := self._hoisted(statement, is_sealed)) is not None:
                    statement.first_line.before += lines
                    for inner in walk([statement]):
                        inner.line.before += self._exit_lines if inner.kind == "return" else []
                    continue
            self._add_own(statement, [r for stage in stages for r in references_in(stage.call)])
            self._add_all(statement.body)

    def _add_own(self, statement: Statement, replaced: list[Reference]) -> None:
        line = statement.line
        effects = [e for e in self.effects.of(statement) if not any(e.reference is r for r in replaced)]
        # The later tests of an `if` may never be evaluated, and `read` may set its own subscripts.
        is_exact = len(statement.branches) < 2 and not (
            statement.kind == "io" and statement.tree.__class__.__name__ == "Read_Stmt"
        )
        unstable = set() if is_exact else set(self.calls.defined_by(statement))
        touches = self._touches(statement, effects, Sections(self.calls, is_exact, unstable))
        if statement.kind == "while" and touches:
            line.replace("do")
            line.after += indented([*_lines(touches), f"if (.not. ({text_of(statement.branches[0].tests[0])})) exit"])
            return
        line.before += _lines(touches) + (self._exit_lines if statement.kind == "return" else [])
        if statement.kind == "omp":
            self._serialise(statement)
        if statement.kind == "allocate" and not re.search(r"(source|stat)\s*=", line.text, re.IGNORECASE):
            arrays = [
                t.without_arguments()
                for t in statement.targets
                if isinstance(t, Reference) and self.effects.is_tracked(statement.scope, t)
            ]
            line.after += _lines([whole(self.calls, "fresh", statement.scope, a) for a in arrays])
        for site in self.calls.sites[statement]:
            self._add_around_call(site)
        if any(callee in self.plan.launching for site in self.calls.sites[statement] for callee in site.arguments):
            self._mark_again(statement)

    def _mark_again(self, statement: Statement) -> None:
        """A launch within the statement may come between its `writes` and the write itself."""
        written = list(statement.targets) if statement.kind == "assign" else []
        for site in self.calls.sites[statement]:
            arrays = [actual for actual, dummy in site.pairs() if dummy.shape]
            scalars = (actual for actual in site.actuals if not any(actual is array for array in arrays))
            written += [actual for actual in scalars if site.arguments and self.calls.may_define(site, actual)]
        for target in written if not statement.branches and not statement.destinations else ():
            if isinstance(target, Reference) and self.effects.is_tracked(statement.scope, target):
                is_plain = not self.plan.aliases.is_picked(statement.scope, target) and Sections(
                    self.calls, True
                ).is_stable(statement.scope, target)
                touch = whole(
                    self.calls, "begin_call", statement.scope, target if is_plain else target.without_arguments()
                )
                if statement.kind != "assign" or target.arguments or touch.layout != 1:
                    self._enclose(statement.line, touch, WRITES_LATER)

    def _enclose(self, line: Line, touch: Touch, passing: int) -> None:
        arguments = f"{touch.array}, " if touch.array else ""
        line.before += guarded(
            touch.guards, f"call suri_port_begin_call({arguments}passing={passing}, layout={touch.layout})"
        )
        line.after += guarded(touch.guards, "call suri_port_end_call()")

    def _serialise(self, region: Statement) -> None:
        """Runs a region that has stages on one thread, so that each stage is launched once."""
        text = region.line.text
        if "workshare" in text.partition("(")[0]:
            region.line.replace("")
            region.last_line.replace("")
        # An array in a clause such as `private` is copied where the region begins, and freed where it ends.
        listed = " ".join(re.findall(r"(?:private|reduction|copyin)\s*\(([^)]*)", text))
        names = [
            named(name) for name in re.findall(r"[a-z][\w$]*", listed) if self.calls.names.find(region.scope, name)
        ]
        if any(self.effects.is_tracked(region.scope, n) or self.effects.is_structure(region.scope, n) for n in names):
            for line in (region.line, region.last_line):
                line.before.append("call suri_port_release_all()")
        if region.line.text.startswith("parallel"):
            text = re.sub(r"default\s*\(\s*none", "default(shared", text)
            without = re.sub(r"\bif\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\s*,?", "", text)
            region.line.replace(without.rstrip(" ,") + " if(.false.)")

    def _add_around_call(self, site: Site) -> None:
        line, scope, actuals = site.statement.line, site.statement.scope, site.actuals
        if not self.effects.encloses(site):
            return
        copies = {}
        for actual, dummy in site.pairs():
            if self.effects.is_tracked_symbol(dummy) and dummy.scope not in self.plan.opaque:
                if copying := self.effects.copying(site, actual, dummy):
                    copies[id(actual)] = (actual, copying)
        for actual, copying in copies.values():
            if (
                copying == "maybe"
                and isinstance(actual, Reference)
                and Sections(self.calls, True).is_stable(scope, actual)
            ):
                self._enclose(line, whole(self.calls, "begin_call", scope, actual), MAY_COPY)
            else:
                self._enclose(line, Touch("begin_call"), COPIES)
        if site.name == "mpi_irecv" and site.is_foreign and self.effects.is_tracked(scope, actuals[0]):
            buffer = [effect for effect in self.effects.of(site.statement) if effect.reference is actuals[0]]
            line.before += _lines(self._touches(site.statement, buffer, Sections(self.calls, True)))
            line.after.append(f"call suri_port_receiving({text_of(_argument(site, 6, 'request'))})")
        elif site.name in ("mpi_wait", "mpi_waitall") and site.is_foreign and len(actuals) > 1:
            requests = (
                _argument(site, 0, "request") if site.name == "mpi_wait" else _argument(site, 1, "array_of_requests")
            )
            count = "1" if site.name == "mpi_wait" else text_of(_argument(site, 0, "count"))
            line.before.append(f"call suri_port_received({text_of(requests)}, {integers(count)})")

    def _touches(self, statement: Statement, effects: list[Effect], sections: Sections) -> list[Touch]:
        touches = []
        for effect in effects:
            touch = Touch(effect.verb)
            if effect.reference:
                own = sections.without(statement.scope, effect.indices) if effect.indices else sections
                touch = own.touch(effect.verb, statement.scope, effect.reference) or Touch("release_all")
                if effect.verb not in ("reads", "writes"):
                    touch.intervals = ()
                elif effect.bytes and touch.array:
                    touch.bytes = effect.bytes if own.is_exact else "-1"
            touches.append(touch)
        return touches

    def _hoisted(self, construct: Statement, is_sealed: bool) -> list[str] | None:
        """Returns the calls for all that lies within a construct, if they can all come before it."""
        statements = list(walk([construct]))
        called = self.calls.and_callees(self.calls.called_within([construct]))
        defining = [*statements, *(statement for callee in called for statement in walk(callee.body))]
        unstable = {symbol for statement in defining for symbol in self.calls.defined_by(statement)}
        # These may come to name other memory within the construct.
        moved = {
            s
            for t in defining
            if t.kind in ("point", "allocate", "deallocate", "call")
            for s in self.calls.defined_by(t)
            if s.has("pointer", "allocatable") and (t.kind != "call" or self._moves(t))
        }
        moved |= {
            symbol
            for statement in statements
            if statement.scope is not construct.scope
            for symbol in statement.scope.symbols()
        }
        is_plain = not any(callee not in self.plan.opaque for callee in called) and not any(
            site.name.startswith("mpi_") for s in statements for site in self.calls.sites[s]
        )
        if not is_sealed and not is_plain:
            return None
        touches: list[Touch] = []
        scattered: list[str] = []

        def visit(statement: Statement, sections: Sections) -> None:
            inner = sections.inside(statement) if statement.is_loop else sections
            effects = self.effects.of(statement)
            for effect, touch in zip(effects, self._touches(statement, effects, inner), strict=True):
                symbols = self.calls.symbols_in(statement.scope, effect.reference) if effect.reference else []
                if moved.intersection(symbols) or effect.verb == "forget":
                    touch = Touch("release_all")
                if lines := self._scattered(construct, statement, effect, touch, unstable):
                    scattered.extend(lines)
                else:
                    touches.append(touch)
            for child in statement.body:
                visit(child, inner)

        is_simple = construct.kind == "assign"
        visit(construct, Sections(self.calls, is_simple, set() if is_simple else unstable))
        if not is_sealed and any(touch.verb == "release_all" for touch in touches):
            if not any(effect is RELEASE_ALL for statement in statements for effect in self.effects.of(statement)):
                return None
        return _lines(touches) + scattered

    def _moves(self, statement: Statement) -> bool:
        sites = self.calls.sites[statement]
        return any(
            site.name == "move_alloc" or any(d.has("pointer", "allocatable") for _, d in site.pairs()) for site in sites
        )

    def _scattered(
        self, loop: Statement, statement: Statement, effect: Effect, touch: Touch, unstable: set[Symbol]
    ) -> list[str]:
        """Repeats a short loop over looked-up subscripts, such as those of receivers, to touch only their elements."""
        reference = effect.reference
        is_plain = (
            loop.kind == "do" and statement.parent is loop and not loop.indices[0].step and not statement.branches
        )
        if not reference or not is_plain or EVERYWHERE not in touch.intervals or effect.indices or effect.bytes:
            return []
        if any(s.kind in ("cycle", "exit", "goto", "return", "stop") for s in walk(loop.body)):
            return []
        index = loop.indices[0]
        sections = Sections(self.calls, True, unstable - set(self.calls.symbols_in(loop.scope, index.variable)))
        exact = sections.touch(effect.verb, statement.scope, reference)
        is_bounded = all(
            Sections(self.calls, True, unstable).is_stable(loop.scope, end) for end in (index.first, index.last)
        )
        if not exact or exact.intervals.count(EVERYWHERE) >= touch.intervals.count(EVERYWHERE) or not is_bounded:
            return []
        first, last = text_of(index.first), text_of(index.last)
        each = [f"do {index.variable.name} = {first}, {last}", *indented(exact.lines()), "end do"]
        return [
            f"if (({last}) - ({first}) < {MAX_SCATTERED}) then",
            *indented(each),
            "else",
            *indented(touch.lines()),
            "end if",
        ]


def _argument(site: Site, place: int, keyword: str) -> Expression:
    named_so = (a.value for a in site.reference.arguments if isinstance(a, Keyword) and a.name == keyword)
    return next(named_so, None) or site.actuals[min(place, len(site.actuals) - 1)]


def _lines(touches: list[Touch]) -> list[str]:
    kept: dict[str, list[Touch]] = {}
    ordered = []
    for touch in touches:
        if touch.verb == "release_all":
            return touch.lines()
        if not any(other.absorb(touch) for other in kept.setdefault(touch.array, [])):
            kept[touch.array].append(touch)
            ordered.append(touch)
    return [line for touch in ordered for line in touch.lines()]
