//! A client that exists only in this test. It is the whole of what a new client takes, apart from
//! its row in `ALL`, and so also the example to start from.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::shared::{hook_entries, hook_io, rules_block};
use super::spec::{HookSpec, Names};
use super::{Client, ClientId, ClientSpec, DeliveryState, Fate, ProjectView, RenderEnv, Rendering};
use crate::base::disk::{Blob, Reader};
use crate::base::path::{self, RelPath};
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
    protects: &[".example/hooks.json"],
    instructions: "EXAMPLE.md",
    takes_rules_block: true,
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
        timeout_units: 1,
        needs_anchors: false,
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
                    let text = Blob::from(agent.own_instructions());
                    out.outputs
                        .push(Output::file(path, text, item.origin.translated()));
                    out.record(item, Fate::Delivered);
                }
                Body::Skill(_) | Body::Command(_) | Body::Server(_) | Body::Setting(_) => {
                    out.record(item, Fate::dropped("it has none"))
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
        hook_io::answer(&SPEC, event, reply, |reason| json!({ "no": reason }))
    }

    fn loaded_instructions(&self, project: &dyn ProjectView) -> Result<Vec<PathBuf>> {
        Ok(vec![path::resolve(&project.path(SPEC.instructions))])
    }
}
