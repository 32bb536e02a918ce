//! Projects in which `guardrails` is installed.

use crate::support::Sandbox;

pub const GUARDS: &str = ".claude/guards.yaml";
pub const LOCAL_CONFIG: &str = ".claude/config/guardrails/guardrails.local.yaml";

pub fn guarded() -> Sandbox {
    let project = Sandbox::new();
    project.git("checkout -q -b feature/x");
    project.orchex("install guardrails").ok();
    project
}

pub fn with_guards(yaml: &str) -> Sandbox {
    let project = guarded();
    project.write(GUARDS, yaml);
    project
}
