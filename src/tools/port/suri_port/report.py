"""Says what became of each nest."""

from .plan import Plan
from .syntax import Statement, walk


def report_lines(plan: Plan) -> list[str]:
    notes: dict[Statement, list[str]] = {}
    for stage in plan.stages:
        inlined = f", with {', '.join(callee.name for callee in stage.inlined)} inlined" if stage.inlined else ""
        what = f" for its {stage.call.name}" if stage.call else ""
        notes.setdefault(stage.statement, []).append(f"stage {stage.name}{what}{inlined}")
    inlined_somewhere = {callee for stage in plan.stages for callee in stage.inlined}
    refused = 0
    for statement, reason in plan.left_alone:
        if statement.scope.unit not in inlined_somewhere:
            notes.setdefault(statement, []).append(
                f"stays Fortran: {statement.scope.unit.name} is left as it is, since {reason}"
            )
            refused += 1
    for statement, refusal in plan.refusals.items():
        if plan.launches(statement) and statement.kind in ("do", "assign"):
            continue
        if statement.kind == "omp" and not any(
            inner.is_loop or inner.kind == "assign" for inner in walk(statement.body)
        ):
            continue
        where = f" (at {refusal.origin})" if refusal.origin and refusal.origin != statement.line.origin else ""
        notes.setdefault(statement, []).append(f"stays Fortran: {refusal}{where}")
        refused += 1
    lines = [f"{s.line.origin}: {note}" for s in plan.calls.statements for note in notes.get(s, ())]
    if plan.program.is_library:
        lines.append(
            "note: the sources are a library, so its arrays return to the host whenever a public procedure ends"
        )
    return [*lines, f"{len(plan.stages)} nests became stages, and {refused} stay Fortran"]
