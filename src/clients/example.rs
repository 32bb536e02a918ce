//! A client that exists only in this test. It is the whole of what a new client takes, apart from
//! its row in `ALL`, and so also the example to start from.

use anyhow::Result;
use serde_json::{Value, json};

use super::shared::{hook_entries, hook_io, rules_block};
use super::spec::{HookSpec, Names};
use super::{Client, ClientSpec, Fate, RenderEnv, Rendering};
use crate::base::path::RelPath;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::item::{Body, Item};
use crate::model::output::Output;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

static SPEC: ClientSpec = ClientSpec {
    name: "example",
    title: "Example",
    owns: &[".example/roles/", ".example/hooks.json", "EXAMPLE.md"],
    owns_in_scope: &["EXAMPLE.md"],
    protects: &[".example/hooks.json"],
    instructions: "EXAMPLE.md",
    takes_rules_block: true,
    reads_all_rules: false,
    signs: &[],
    json_with_comments: &[],
    has_user_tier: false,
    unreported: &[],
    trust_step: None,
    hooks: HookSpec {
        file: ".example/hooks.json",
        names: Names::Own {
            events: &[
                (EventName::SessionStart, "hello"),
                (EventName::PreToolUse, "before"),
            ],
            tools: &[(ToolName::Bash, "run"), (ToolName::Write, "save")],
        },
        is_own_file: false,
        session_end_limit: None,
        timeout_units: 1,
        needs_anchors: false,
        cannot_stop_before_tool: false,
        loss_before_tool: None,
    },
};

pub struct Example;

impl Client for Example {
    fn spec(&self) -> &'static ClientSpec {
        &SPEC
    }

    fn render(&self, items: &[Item], env: &RenderEnv) -> Result<Rendering> {
        let mut out = Rendering::default();
        rules_block::write(items, env, &mut out)?;
        hook_entries::write(items, env, &mut out)?;
        for item in items {
            match &item.body {
                Body::Agent(agent) => {
                    let path = RelPath::new(&format!(".example/roles/{}.txt", item.name))?;
                    let text = agent.own_instructions();
                    out.outputs
                        .push(Output::file(path, text, item.origin.translated()));
                    out.record(item, Fate::Delivered);
                }
                Body::Skill(_) | Body::Command(_) | Body::Server(_) | Body::Setting(_) => {
                    out.record(item, Fate::dropped("it has none"));
                }
                Body::Rule(_) | Body::Hook(_) | Body::Attachment(_) | Body::Asset(_) => {}
            }
        }
        Ok(out)
    }

    fn decode(&self, event: &str, mut payload: Value) -> Vec<Event> {
        hook_io::rename_tool(
            &SPEC,
            &mut payload,
            &[("line", "command"), ("to", "file_path")],
        );
        hook_io::events(SPEC.hooks.our_event(event), payload, Vec::new())
    }

    fn encode(&self, event: &str, reply: &Reply) -> Value {
        hook_io::answer(
            &SPEC,
            event,
            reply,
            |reason| json!({ "no": reason }),
            |_| None,
        )
    }
}

mod tests {
    use std::fs;

    use serde_json::{Value, json};
    use tempfile::TempDir;

    use crate::base::path::RelPath;
    use crate::clients::{ClientId, DeliveryKind, DeliveryState};
    use crate::hooks::{self, Origin};
    use crate::ops::transaction::{self, Options, Outcome};
    use crate::project::{INTENT, Project, lock};

    struct Synced {
        _folder: TempDir,
        project: Project,
        outcome: Outcome,
    }

    fn synced() -> Synced {
        let folder = tempfile::tempdir().unwrap();
        let project = Project::at(folder.path()).unwrap();
        let intent = json!({
            "format": 1,
            "installed_packages": ["agent-routing", "guardrails"],
            "targets": ["example"],
        });
        fs::create_dir(project.path(".claude")).unwrap();
        fs::write(project.path(INTENT), intent.to_string()).unwrap();
        let options = Options {
            dry_run: false,
            force: false,
            yes: false,
            prompt: None,
        };
        let outcome = crate::ops::sync::run(&project, options).unwrap();
        Synced {
            _folder: folder,
            project,
            outcome,
        }
    }

    fn answer(project: &Project, tool: &str, input: &Value) -> Value {
        let client = ClientId::named("example").unwrap();
        let payload = json!({ "cwd": project.root, "tool_name": tool, "tool_input": input });
        let events = client.decode("before", payload);
        let part = hooks::Part::default();
        let answer = hooks::answer(project, Origin::Project, client, &events, &part);
        let hooks::Answer::Reply(reply) = answer.unwrap() else {
            panic!("no script answers by itself here");
        };
        client.encode("before", &reply)
    }

    #[test]
    fn it_gets_the_harness_in_its_own_files_and_no_others() {
        let Synced {
            _folder,
            project,
            outcome,
        } = synced();
        let read = |path| fs::read_to_string(project.path(path)).unwrap();

        assert!(read("EXAMPLE.md").contains("<!-- orchex:begin -->"));
        assert!(!read(".example/roles/tester.txt").contains("## Routing"));
        assert!(read(".example/hooks.json").contains("orchex hook before --client example"));
        for path in [
            "CLAUDE.md",
            "GEMINI.md",
            ".gemini",
            ".agents",
            ".claude/skills",
        ] {
            assert!(!project.path(path).exists(), "{path}");
        }
        let mut deliveries = outcome.desired.deliveries.iter();
        let skill = deliveries
            .find(|one| one.kind == DeliveryKind::Skill)
            .unwrap();
        assert_eq!(skill.state, DeliveryState::Dropped);
        assert!(
            transaction::check(&project)
                .unwrap()
                .plan
                .changes
                .is_empty()
        );
    }

    #[test]
    fn a_lock_can_claim_only_the_places_that_it_names() {
        assert!(lock::can_own(&RelPath::known(".example/roles/a.txt")));
        assert!(!lock::can_own(&RelPath::known(".example/workflows/a.yml")));
    }

    #[test]
    fn guards_judge_its_calls_and_protect_its_hooks() {
        let Synced {
            _folder, project, ..
        } = synced();
        let refusal = |tool, input| answer(&project, tool, &input)["no"].to_string();

        assert!(refusal("run", json!({ "line": "git reset --hard" })).contains("git-reset-hard"));
        assert!(
            refusal("save", json!({ "to": ".example/hooks.json" })).contains("protect-harness")
        );
        assert_eq!(refusal("run", json!({ "line": "git status" })), "null");
    }
}
