//! Task state, archiving, and the snapshot around compaction.

use std::{fs, thread};

use serde_json::json;

use super::with;

const PLAN: &str = "Plans.md";
const ARCHIVE: &str = "Plans.archive.md";
const FINISHED: &str = "## Project: Old\n### Phase 1\n- `cc:done` a\n";
const OPEN: &str = "## Project: New\n### Phase 1\n- `cc:TODO` b\n";

#[test]
fn open_tasks_are_listed_by_state_up_to_the_limit() {
    let sandbox = with("core");
    sandbox.replay("SessionStart").stays_silent();
    let quoted = "```\n- [ ] code\n```\n<!--\n- [ ] comment\n-->\n";
    sandbox.write(
        PLAN,
        format!("- `cc:blocked` c — 理由: x\n- [ ] b\n- `cc:WIP` a\n- [x] d\n- prose\n{quoted}"),
    );
    let summary = "1 in progress, 1 to do, 1 blocked, 1 done.\n- in progress: a\n- to do: b\n";
    sandbox
        .replay("SessionStart")
        .tells_model(&format!("{summary}- blocked: c — 理由: x"));
    sandbox.orchex("config set core max_display_tasks 2").ok();
    sandbox
        .replay("SessionStart")
        .tells_model(&format!("{summary}…and 1 more"));
    sandbox
        .orchex("config set core show_summary_on_start false")
        .ok();
    sandbox.replay("SessionStart").stays_silent();
}

#[test]
fn the_file_and_its_markers_can_be_configured() {
    let sandbox = with("core");
    sandbox.write(
        ".claude/config/core/task-memory.local.yaml",
        "plans_file: MEMORY.md\nmarkers: { todo: later }\n",
    );
    sandbox.write(
        "MEMORY.md",
        format!("- [/] a\n- `later` b\n- [ ] `cc:blocked` c\n{FINISHED}"),
    );
    sandbox
        .replay("SessionStart")
        .tells_model("- in progress: a\n- to do: b\n- blocked: c");
    assert!(sandbox.read("MEMORY.archive.md").ends_with(FINISHED));
}

#[test]
fn notes_follow_the_last_project_and_parallel_starts_archive_once() {
    let sandbox = with("core");
    sandbox.write(PLAN, format!("# Plans\n{FINISHED}{OPEN}## Notes\n- n\n"));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| sandbox.replay("SessionStart"));
        }
    });
    assert_eq!(
        sandbox.read(PLAN),
        format!("# Plans\n{OPEN}## Notes\n- n\n")
    );
    sandbox.write(PLAN, sandbox.read(PLAN).replace("TODO", "done"));
    sandbox
        .replay("SessionStart")
        .only_tells_user("Plans.archive.md");
    assert_eq!(sandbox.read(PLAN), "# Plans\n");
    let archive = sandbox.read(ARCHIVE);
    assert_eq!(
        [FINISHED, "## Archived: ", "- n\n"].map(|text| archive.matches(text).count()),
        [1, 2, 1]
    );
}

#[test]
fn open_work_is_never_archived() {
    let sandbox = with("core");
    for rest in [
        "- [ ] Explain what `cc:done` means\n",
        "1. [ ] numbered\n",
        "  - [/] nested\n",
        "### Phase 2\n",
        "### Phase 2 `cc:WIP`\n- [x] b\n",
        "```inline```\n- [ ] after\n",
        "````\n```\n````\n- [ ] after\n",
        &format!("```\nnever closed\n{OPEN}"),
    ] {
        sandbox.write(PLAN, format!("{FINISHED}{rest}"));
        sandbox.replay("SessionStart");
        assert!(!sandbox.exists(ARCHIVE), "{rest}");
    }
}

#[test]
fn archiving_never_loses_a_line() {
    let pieces = [
        "## Project: P",
        "## Project: P\n### Phase\n- [x] t",
        "## Project: P\n### Phase `cc:done`",
        "### Phase",
        "#### Group",
        "# Title",
        "## Notes",
        "## Decisions",
        "## Other",
        "- [x] t",
        "- `cc:done` 済",
        "- [ ] t",
        "- prose",
        "1. step",
        "```\n## Project: quoted\n```\n",
        "~~~",
        "<!-- c -->",
        "\n",
        "\ttext",
    ];
    let (sandbox, mut archived) = (with("core"), 0);
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let parts: Vec<_> = (0..random.usize(1..14))
            .map(|at| format!("{} {at}", random.choice(pieces).unwrap()))
            .collect();
        let plan = (parts.join("\n") + ["", "\n"][random.usize(..2)])
            .replace('\n', ["\n", "\r\n"][random.usize(..2)]);
        sandbox.write(PLAN, &plan);
        sandbox.write(ARCHIVE, "earlier\n");
        sandbox.replay("SessionStart").omits("failed");

        let (kept, archive) = (sandbox.read(PLAN), sandbox.read(ARCHIVE));
        assert!(archive.starts_with("earlier\n"), "seed {seed}");
        // After the earlier text come a blank line, the heading and another blank line.
        let mut after: Vec<_> = kept
            .split_inclusive('\n')
            .chain(archive.split_inclusive('\n').skip(4))
            .collect();
        let mut before: Vec<_> = plan.split_inclusive('\n').collect();
        before.sort_unstable();
        after.sort_unstable();
        assert_eq!(before, after, "seed {seed}");
        archived += usize::from(kept != plan);
    }
    assert!(
        archived > 20,
        "only {archived} plans had anything to archive"
    );
}

#[test]
fn a_plan_stays_whole_when_the_archive_cannot_be_written() {
    let sandbox = with("core");
    sandbox.write(PLAN, format!("{FINISHED}{OPEN}"));
    fs::create_dir(sandbox.path(ARCHIVE)).unwrap();
    sandbox
        .replay("SessionStart")
        .tells_model("to do: b")
        .says("nothing was archived");
    assert_eq!(sandbox.read(PLAN), format!("{FINISHED}{OPEN}"));
}

#[test]
fn the_snapshot_returns_after_compaction_to_its_own_session() {
    let sandbox = with("core");
    sandbox.write(PLAN, "## Decisions\n- CSV only\n");
    sandbox.save("a.txt", "").stays_silent();
    sandbox.replay("PreCompact").stays_silent();
    sandbox.replay("SessionStart").stays_silent();
    sandbox
        .replay_with("SessionStart-compact", json!({ "session_id": "two" }))
        .stays_silent();
    sandbox
        .replay("SessionStart-compact")
        .tells_model("CSV only")
        .tells_model("a.txt");
}

#[test]
fn an_open_task_keeps_its_project_and_the_decisions() {
    let sandbox = with("core");
    let live = "## Current work\n- [/] migrate\n## Decisions\n- use Postgres\n";
    let contradictory = "## Project: B\n### One `cc:done`\n- `cc:TODO` left over\n";
    for kept in [live, contradictory] {
        sandbox.write(PLAN, format!("## Project: A\n### One\n- [x] done\n{kept}"));
        sandbox.replay("SessionStart");
        assert_eq!(sandbox.read(PLAN), kept);
    }
}
