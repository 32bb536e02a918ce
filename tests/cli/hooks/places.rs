//! Where the plan, checkpoints, handoffs and scratch files lie, and the move out of `.claude/`.

use super::with;
use crate::support::Sandbox;

const OLD_PLAN: &str = ".claude/Plans.md";
const LOCAL: &str = ".claude/config/core/task-memory.local.yaml";

fn fixes(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.orchex("doctor --json").json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .filter(|finding| finding["id"] == "former-place")
        .map(|finding| finding["fix"].as_str().unwrap().into())
        .collect()
}

#[test]
fn the_usual_places_need_no_word() {
    let sandbox = with("core");
    sandbox.write("Plans.md", "# Plans\n");
    sandbox.write("docs/handoffs/a.md", "a\n");
    sandbox.replay("SessionStart").stays_silent();
    assert!(fixes(&sandbox).is_empty());
}

#[test]
fn an_old_plan_is_used_and_archived_in_place_until_a_new_one_exists() {
    let sandbox = with("core");
    let done = "## Project: A\n### One\n- [x] shipped\n";
    sandbox.write(OLD_PLAN, format!("{done}## Now\n- [ ] old task\n"));
    sandbox.write(".claude/handoffs/a.md", "a\n");
    sandbox.replace(
        ".claude/config/core/task-memory.yaml",
        "plans_file: Plans.md",
        "plans_file: .claude/Plans.md",
    );
    for start in ["SessionStart", "SessionStart-compact"] {
        sandbox
            .replay(start)
            .tells_model("the plan in `.claude/Plans.md`, handoffs in `.claude/handoffs/`")
            .tells_model("to do: old task")
            .omits("checkpoints");
    }
    sandbox.assert_has(".claude/Plans.archive.md", done);

    sandbox.write("Plans.md", "- [ ] new task\n");
    sandbox.write("docs/handoffs/b.md", "b\n");
    sandbox
        .replay("SessionStart")
        .tells_model("new task")
        .omits(".claude/");
    let fixes = fixes(&sandbox);
    assert_eq!(fixes.len(), 2);
    assert!(fixes.iter().all(|fix| !fix.contains("mv ")), "{fixes:?}");
}

#[test]
fn a_configured_plan_wins_even_when_it_is_the_default() {
    let sandbox = with("core");
    sandbox.write(OLD_PLAN, "- [ ] old task\n");
    sandbox.write(LOCAL, "plans_file: Plans.md\n");
    sandbox.replay("SessionStart").stays_silent();

    sandbox.write(LOCAL, "plans_file: notes/TODO.md\n");
    sandbox
        .replay("SessionStart")
        .tells_model("the plan in `notes/TODO.md`")
        .omits("old task");
    assert!(fixes(&sandbox).is_empty());

    sandbox.write(LOCAL, "plans_file: .claude/Plans.md\n");
    assert!(fixes(&sandbox)[0].contains(&format!("remove `plans_file` from {LOCAL}")));
}

#[cfg(unix)]
#[test]
fn the_commands_that_doctor_gives_complete_the_move() {
    let sandbox = with("core");
    sandbox.write(OLD_PLAN, "- [ ] a task\n");
    sandbox.write(".claude/Plans.archive.md", "earlier\n");
    sandbox.write(".claude/checkpoints/a.md", "tracked\n");
    sandbox.commit();
    sandbox.write(".claude/handoffs/b.md", "untracked\n");

    let offered = fixes(&sandbox);
    assert!(
        offered
            .concat()
            .contains("git mv .claude/Plans.md Plans.md")
    );
    for fix in offered {
        sandbox.sh(fix.split('`').nth(1).unwrap()).ok();
    }
    for file in [
        "Plans.archive.md",
        "docs/checkpoints/a.md",
        "docs/handoffs/b.md",
    ] {
        assert!(sandbox.exists(file), "{file}");
    }
    assert!(fixes(&sandbox).is_empty());
    sandbox
        .replay("SessionStart")
        .tells_model("Tasks in Plans.md")
        .omits(".claude/");
}

#[test]
fn git_ignores_scratch_files_only_with_core() {
    let sandbox = with("guardrails");
    assert!(!sandbox.read(".gitignore").contains(".scratch"));
    sandbox.orchex("install core").ok();
    sandbox.git("check-ignore .scratch/notes.md");
}
