//! Projects that orchex set up.

use super::{SETTINGS, project};
use crate::support::Sandbox;

fn set_up(line: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.orchex(line).ok();
    sandbox
}

#[test]
fn the_whole_catalog_is_clean() {
    for line in [
        "setup all",
        "setup all --target claude --target codex --target gemini",
    ] {
        let run = set_up(line).orchex("doctor --strict").ok();
        run.says("[subfolder-start]")
            .says("[mcp-package-uncovered]")
            .says("by package: ")
            .says("agent-routing ");
    }
}

#[test]
fn drift_and_slips_in_overrides_are_named() {
    let sandbox = set_up("install guardrails core");
    sandbox.remove(".claude/rules/coding-principles.md");
    sandbox.write(
        ".claude/config/guardrails/guardrails.local.yaml",
        "# mine\nrulez: {}\n",
    );
    sandbox.write(".claude/config/guardrails/guardrail.local.yaml", "");
    let run = sandbox
        .orchex("doctor --strict")
        .exits(1)
        .says(".claude/rules/coding-principles.md:1 [drift]");
    let run = run.says("rename it to guardrails.local.yaml");
    run.says("guardrails.local.yaml:2 [config-override]")
        .says("did you mean `rules`");
    sandbox.write(".claude/orchestra.json", "{");
    sandbox
        .orchex("doctor --strict")
        .exits(1)
        .says(".claude/orchestra.json:1 [drift]");
}

#[test]
#[cfg(unix)]
fn the_binary_that_the_hooks_call_must_be_ours() {
    let sandbox = set_up("install core");
    let doctor = || {
        crate::support::Run::of(
            sandbox
                .orchex_command("doctor --strict")
                .env("PATH", sandbox.path("../bin")),
        )
    };
    doctor()
        .exits(1)
        .says("[orchex-binary]")
        .says("not on PATH");
    sandbox.write("../bin/orchex", "#!/bin/sh\necho orchex 0.2.6\n");
    sandbox.sh("chmod +x ../bin/orchex").ok();
    doctor().exits(1).says("the Python tool");
    sandbox.write("../bin/orchex", "#!/bin/sh\necho orchex 99.0.0\n");
    doctor().ok();
}

#[test]
fn a_start_from_a_subfolder_is_pointed_out() {
    let sandbox = project(&[
        (SETTINGS, r#"{"permissions": {"deny": ["Read(/a)"]}}"#),
        ("src/a", ""),
    ]);
    sandbox.orchex("doctor").ok().omits("subfolder-start");
    sandbox
        .sh("cd src && orchex doctor --strict")
        .ok()
        .says("[subfolder-start]");
}

#[test]
fn a_faulty_guard_is_reported_in_a_whole_sentence_at_its_own_line() {
    let sandbox = set_up("install guardrails");
    let lines = [
        "# deploy rules",
        "guards:",
        "  - id: a",
        "    deny: {command: x}",
        "  - id: deploy",
        "    deny: {command: make ; deploy}",
    ];
    sandbox.write(".claude/guards.yaml", lines.join("\n"));
    sandbox
        .orchex("doctor")
        .says(".claude/guards.yaml:5 [guard-off]")
        .says("guard `deploy` is off: `make ; deploy` could never match");
}
