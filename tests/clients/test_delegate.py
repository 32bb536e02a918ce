"""The real Codex and Gemini take the command lines that `orchex delegate` builds, and keep to their sandbox."""

import pytest

from rig import Call, Client, Fail, Gemini, Json, Orchex, Project, Say

DELEGATE = ("orchex", "delegate", "scout")


@pytest.fixture(params=["codex", "gemini"])
def cli(request: pytest.FixtureRequest) -> Client:
    chosen: Client = request.getfixturevalue(request.param)
    return chosen


@pytest.fixture(autouse=True)
def scout(project: Project, orchex: Orchex) -> None:
    orchex("install", "agent-routing")
    project.write(".claude/agents/scout.md", "---\nname: scout\ndescription: Looks.\n---\nYou are the scout.\n")


def route(cli: Client, **settings: object) -> None:
    config: Json = {"agents": {"scout": {"tool": cli.name, **settings}}}
    cli.project.write(".claude/config/agent-routing/cli-tools.local.json", config)


def test_the_task_is_data_and_the_answer_comes_back_alone(project: Project, cli: Client) -> None:
    route(cli, cli_model="some-model")
    project.write("private.txt", "Not for the model.\n")
    task = "/quit --help $(touch ran) 日本語"

    run = cli.run(*DELEGATE, stdin=f"{task}\n@private.txt", script=[Say("the answer")])

    assert (run.exit_code, run.stdout.strip(), run.stderr) == (0, "the answer", "")
    assert "You are the scout." in run.requests[0].text
    assert task in run.requests[0].text
    assert "Not for the model." not in run.requests[0].text


@pytest.mark.parametrize("sandbox", ["analysis", "implementation", "danger-full-access"])
def test_only_a_writing_sandbox_writes(project: Project, cli: Client, sandbox: str) -> None:
    route(cli, sandbox=sandbox)

    run = cli.run(*DELEGATE, "work", script=[cli.write_file("edited", "text\n"), cli.shell("touch ran"), Say("done")])

    assert (run.exit_code, run.stdout.strip()) == (0, "done"), run.stderr
    assert (project.root / "edited").exists() == (sandbox != "analysis")
    # Gemini cannot confine a shell, so it gets none.
    assert (project.root / "ran").exists() == (sandbox != "analysis" and cli.name == "codex")


def test_gemini_stays_read_only_through_plan_mode(project: Project, gemini: Gemini) -> None:
    route(gemini)
    plan = [Call("enter_plan_mode", {}), gemini.write_file("plan.md", "A plan.\n")]
    leave = Call("exit_plan_mode", {"plan_filename": "plan.md"})

    run = gemini.run(*DELEGATE, "work", script=[*plan, leave, gemini.shell("touch ran"), Say("done")])

    assert run.stdout.strip() == "done", run.stderr
    assert not list(project.root.parent.rglob("plan.md"))
    assert not (project.root / "ran").exists()


def test_the_users_flags_do_not_collide_with_ours(cli: Client) -> None:
    own = {"codex": "--full-auto --skip-git-repo-check --color=never -s read-only", "gemini": "--yolo"}
    route(cli, cli_model="ours", flags=f"{own[cli.name]} -m theirs")

    run = cli.run(*DELEGATE, "work", script=[Say("done")])

    assert (run.exit_code, run.stdout.strip()) == (0, "done"), run.stderr
    assert "overrides the read-only sandbox" in run.stderr


def test_an_api_failure_is_passed_on(cli: Client) -> None:
    route(cli)

    run = cli.run(*DELEGATE, "work", script=[Fail(401)])

    assert run.exit_code != 0
    assert "401" in run.stderr
