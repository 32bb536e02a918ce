"""Each command whose work can grow, at its usual size and at ten times that. Fleets have their own section."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from harness import sites
from harness.command import BenchError
from harness.scratch import Scratch
from harness.sites import SETUP, SKILL_FILE, Site
from harness.table import Table, duration
from harness.timing import Series, measure

FACTOR, AT_MOST = 10, 12
RUNS = 3
LIMIT = 60


@dataclass(frozen=True)
class Case:
    line: str
    says: str = ""
    """What it must print."""
    changes: str = ""
    """A file that it must create, change or delete, from the project's root."""
    before: str | Callable[[Site], None] = ""
    """Comes before each run. A command may find nothing to do, and so may fail."""
    exit_code: int = 0
    in_catalog: bool = False
    note: str = ""


@dataclass(frozen=True)
class Dimension:
    name: str
    usual: int
    build: Callable[[Site], None]
    cases: Sequence[Case]
    """Each finds the site as the one before left it."""


SMALL_FILE = ".claude/skills/small/SKILL.md"
INTENT = ".claude/orchestra.json"
MARKETPLACE = "../result/.claude-plugin/marketplace.json"
SYNC = Case("sync", "Up to date", note="nothing to do")
SYNC_CHANGE = Case("sync", changes=SKILL_FILE, before=sites.change_source, note="one source changed")
CHECK = Case("check", "Up to date")
STATUS = Case("status --json", '"up_to_date": true')
HOOK = Case("hook PreToolUse-Bash")
WHOLE_PROJECT = [
    Case(SETUP, changes=INTENT, before=sites.empty_project),
    SYNC,
    CHECK,
    STATUS,
    Case("list small", "small"),
    Case("show skills/small", "small"),
    Case(f"why {SMALL_FILE}", "small"),
    Case("doctor --json", '"findings"'),
    Case("audit", "small"),
    Case("uninstall small", changes=SMALL_FILE, before="install small"),
    Case("install small", changes=SMALL_FILE, before="uninstall small"),
    Case("check --json", '"errors": []', in_catalog=True, note="in the catalog"),
    Case("export --into ../result", changes=MARKETPLACE, before=sites.remove_result, in_catalog=True),
]
UNINSTALL_ALL = Case("uninstall --all", changes=SMALL_FILE, before=SETUP)

# fmt: off
DIMENSIONS = [
    Dimension("outputs", 300, sites.outputs, [
        *WHOLE_PROJECT,
        Case("show bench", "skill-0099"),
        Case("route 'Tell me about agent-0099' --json", '"scores"'),
        Case("diff", "Revision", before=sites.change_source, exit_code=1),
        SYNC_CHANGE,
        Case("facet build", changes=SKILL_FILE, before=sites.change_source),
        Case("context sync", changes="AGENTS.md", before=sites.remove_context),
        Case("context check", "Up to date"),
        Case("facet extract", changes=".claude/facets/instructions/skill-0000.md", before=sites.edit_output),
        Case("uninstall bench", changes=".claude/rules/rule-0000.md", before="install bench"),
        Case("install bench", changes=".claude/rules/rule-0000.md", before="uninstall bench"),
        UNINSTALL_ALL,
    ]),
    Dimension("outputs from git", 300, sites.git_outputs, [
        Case("update --yes", changes=SKILL_FILE, before=sites.commit_change),
        Case("outdated", "catalog", before=sites.commit_change, exit_code=1),
    ]),
    Dimension("logged outputs", 300, sites.logged_outputs, [
        Case("report usage --json", "skill-0099"),
        Case("hook SessionStart"),
    ]),
    Dimension("hand-made files", 300, sites.hand_made, [
        Case("import --name team --into ../result", changes="../result/packages/team/manifest.json",
             before=sites.remove_result),
        Case("doctor --json", '"findings"'),
    ]),
    Dimension("packages", 30, sites.packages, [
        *WHOLE_PROJECT,
        Case("scripts", "package-27"),
        Case("run small run", "ran"),
        Case("config get", "package-27"),
        Case("config set small level 2", changes=INTENT, before="config set small level 1"),
        Case("disable small", changes=INTENT, before="enable small"),
        Case("enable small", changes=INTENT, before="disable small"),
        HOOK,
        UNINSTALL_ALL,
    ]),
    Dimension("guards", 50, sites.guards, [
        Case("guard test --json", '"guard-49"'),
        Case("guard list", "guard-49"),
        HOOK,
        Case("guard add more --command 'more *' --blocks 'more a'", changes=".claude/guards.yaml",
             before=sites.write_guards),
        Case("audit", "guard-49"),
    ]),
    Dimension("excludes", 30, sites.excludes, [SYNC_CHANGE, CHECK]),
    Dimension("patches", 30, sites.patches, [
        Case("patch", changes=".claude/patches/skills/skill-0000/SKILL.md.patch", before=sites.edit_outputs),
        CHECK,
    ]),
    Dimension("scopes", 10, sites.scopes, [
        replace(SYNC_CHANGE, changes=f"apps/app-9/{SKILL_FILE}"),
        CHECK,
        STATUS,
        HOOK,
        Case("uninstall bench --in apps/app-9", changes=INTENT, before="install bench --in apps/app-9"),
    ]),
    Dimension("snapshots", 30, sites.snapshots, [
        Case("snapshot list --json", "drafts/4.txt"),
        Case("snapshot restore", changes="drafts/4.txt", before=sites.remove_drafts),
    ]),
    Dimension("saved files", 100, sites.saved_files, [
        Case("snapshot restore", changes="drafts/99.txt", before=sites.remove_drafts),
    ]),
    Dimension("log events", 20_000, sites.log_events, [
        Case(f"report {name} --json", '"skipped_lines": 0') for name in ("kpi", "usage", "failures", "log")
    ]),
    Dimension("plugin skills", 100, sites.plugin_skills, [
        Case("add ../catalog", changes=SKILL_FILE, before=sites.empty_project),
        CHECK,
        Case("uninstall kit", changes=SKILL_FILE, before="install kit"),
    ]),
]
# fmt: on


def run(scratch: Scratch, table: Table) -> None:
    for dimension in DIMENSIONS:
        add_dimension(scratch, table, dimension)


def add_dimension(scratch: Scratch, table: Table, dimension: Dimension) -> None:
    usual, large = Site(scratch, "usual", dimension.usual), Site(scratch, "large", dimension.usual * FACTOR)
    dimension.build(usual)
    dimension.build(large)
    for case in dimension.cases:
        at_usual, at_large = series(usual, case), series(large, case)
        measure(at_usual, at_large)
        name = f"{large.size:,} {dimension.name}: `{case.line}`{f', {case.note}' if case.note else ''}"
        baseline = f"{duration(at_usual.median)} at {usual.size:,}"
        table.add(name, at_large, against=(baseline, at_usual), at_most=AT_MOST)


def series(site: Site, case: Case) -> Series:
    command = replace(site.command(case.line, case.in_catalog), exit_codes=(case.exit_code,), limit=LIMIT)
    watched = site.project / case.changes
    earlier = None

    def watched_bytes() -> bytes | None:
        return watched.read_bytes() if watched.is_file() else None

    def prepare() -> None:
        nonlocal earlier
        if callable(case.before):
            case.before(site)
        elif case.before:
            replace(site.command(case.before), exit_codes=(0, 2)).run()
        earlier = watched_bytes()

    def verify(printed: str) -> None:
        if case.says not in printed:
            raise BenchError(f"`{command}` did not say `{case.says}`\n{printed[-2000:]}")
        if case.changes and watched_bytes() == earlier:
            raise BenchError(f"`{command}` did not change {watched}\n{printed[-2000:]}")

    return Series(command, runs=RUNS, prepare=prepare, verify=verify, may_time_out=True)
