"""`doctor` beside the agnix linter, on skills that orchex did not write."""

from harness import content, prose
from harness.command import BenchError, Command
from harness.scratch import Scratch, write
from harness.table import Table
from harness.timing import Series, measure

SKILLS = 1000
BROKEN = "zz-broken"
"""The last skill. A tool that does not name it has not read them all."""


def run(scratch: Scratch, table: Table) -> None:
    project = scratch.project("project")
    skills = project / ".claude/skills"
    for name in (f"skill-{number:04}" for number in range(SKILLS - 1)):
        frontmatter: dict[str, object] = {"name": name, "description": prose.description(name)}
        write(skills / name / "SKILL.md", content.markdown(frontmatter, prose.section(name, 3000)))
    write(skills / BROKEN / "SKILL.md", f"---\nname: [{BROKEN}\n---\n\n{prose.section(BROKEN, 3000)}\n")

    doctor = series(scratch.orchex(project, "doctor", exit_codes=(0, 1)), runs=10)
    against = None
    if scratch.with_peers:
        agnix = series(scratch.peer("agnix", project, ".", exit_codes=(0, 1)), runs=3)
        measure(doctor, agnix)
        table.add(f"{SKILLS:,} skills: `agnix .`", agnix, rss=True)
        against = ("agnix", agnix)
    else:
        measure(doctor)
    table.add(f"{SKILLS:,} skills: `orchex doctor`", doctor, against=against, at_most=1, rss=True)


def series(command: Command, runs: int) -> Series:
    if BROKEN not in command.run().stdout:
        raise BenchError(f"`{command}` did not report the skill `{BROKEN}`")
    return Series(command, runs=runs)
