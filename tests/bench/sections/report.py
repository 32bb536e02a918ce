"""Reports over a long event log, beside jq reading one field of each event."""

from harness import events
from harness.command import BenchError
from harness.scratch import Scratch
from harness.table import Table
from harness.timing import Series, measure

EVENTS = 1_000_000
RUNS = 3


def run(scratch: Scratch, table: Table) -> None:
    project = scratch.builtin_project()
    for name in events.TURN:
        events.hook_call(scratch, project, name)
    log = events.todays_log(project)
    kpi = scratch.orchex(project, "report", "kpi", "--json")
    before = kpi.run().stdout
    events.grow_to_lines(log, EVENTS)
    if kpi.run().stdout == before:
        raise BenchError(f"`{kpi}` says the same after the log has grown, so it cannot have read it")

    jq = Series(scratch.peer("jq", project, "-c", ".type", log), runs=RUNS) if scratch.with_peers else None
    reports = {
        "kpi": Series(scratch.orchex(project, "report", "kpi"), runs=RUNS),
        # Anything unused is a finding.
        "usage": Series(scratch.orchex(project, "report", "usage", exit_codes=(0, 1)), runs=RUNS),
    }
    measure(*([jq] if jq else []), *reports.values())

    case = f"{EVENTS:,} events, {log.stat().st_size / 1e6:.0f} MB"
    if jq:
        table.add(f"{case}: `jq -c .type`", jq, rss=True)
    for name, series in reports.items():
        table.add(f"{case}: `orchex report {name}`", series, against=("jq", jq) if jq else None, at_most=1, under_mb=64)
