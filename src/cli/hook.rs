//! `hook EVENT`. Reached before clap, whose usage errors exit with the 2 that a client takes for "block".

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use serde_json::Value;

use crate::base::{path, text, ui};
use crate::catalog::package::Package;
use crate::clients::ClientId;
use crate::hooks;
use crate::model::reply::Reply;
use crate::project::Project;
use crate::resolve::Resolved;

const PAYLOAD_LIMIT: u64 = 64 << 20;

#[derive(Default)]
struct Call {
    event: String,
    client: ClientId,
    project: Option<PathBuf>,
    global: bool,
}

impl Call {
    /// Unknown flags are passed over: they may be meant for a newer orchex.
    fn parse(words: &[OsString]) -> Self {
        let mut call = Self::default();
        let mut words = words.iter().map(|word| word.to_string_lossy()).peekable();
        while let Some(word) = words.next() {
            let (flag, attached) = word
                .split_once('=')
                .map_or((&*word, None), |(flag, value)| {
                    (flag, Some(value.to_owned()))
                });
            let value = || {
                attached.or_else(|| {
                    words
                        .next_if(|next| !next.starts_with('-') && next != "hook")
                        .map(String::from)
                })
            };
            match flag {
                "--project" => call.project = Some(value().unwrap_or(".".into()).into()),
                "--client" => {
                    call.client = value()
                        .and_then(|name| ClientId::from_str(&name, true).ok())
                        .unwrap_or_default();
                }
                "--global" => call.global = true,
                "hook" => {}
                event if call.event.is_empty() && event.starts_with(char::is_alphabetic) => {
                    call.event = event.into()
                }
                _ => {}
            }
        }
        call
    }

    fn answer(&mut self) -> Result<Reply> {
        let payload = read_payload()?;
        if self.event.is_empty() {
            self.event = payload["hook_event_name"]
                .as_str()
                .context("no event is named; call `orchex hook EVENT`")?
                .into();
        }
        let project = self
            .project
            .as_deref()
            .map_or_else(Project::discover, Project::at)?;
        let mut tiers = if self.global {
            of_user_tier(project)?
        } else {
            vec![Resolved::load(project)]
        };
        let events = self.client.decode(&self.event, payload);
        let place = events.first().map(|event| {
            event
                .file()
                .filter(|_| event.is_edit())
                .unwrap_or_else(|| event.cwd())
        });
        for resolved in &mut tiers {
            if let Some(worktree) = place
                .as_ref()
                .and_then(|place| resolved.project.worktree_at(place))
            {
                resolved.project = worktree;
            }
        }
        Ok(events
            .iter()
            .flat_map(|event| {
                tiers
                    .iter()
                    .map(|resolved| hooks::dispatch(resolved, self.client, event))
            })
            .collect())
    }
}

pub fn run(words: &[OsString]) {
    let mut call = Call::parse(words);
    let answered = panic::catch_unwind(AssertUnwindSafe(|| call.answer()))
        .unwrap_or_else(|_| bail!("it crashed, which is a bug"));
    let reply = answered.unwrap_or_else(|error| {
        Reply::notice(format!(
            "orchex: no hook or guard ran for this {} event: {error:#}",
            call.event
        ))
    });
    match call.client.encode(&call.event, &reply) {
        Value::Null => ui::raw(reply.plain.as_bytes()),
        output => ui::raw(format!("{output}\n").as_bytes()),
    }
}

/// A package in both tiers runs once, from the project. Each tier has a `guards.yaml`, though, and both are enforced.
fn of_user_tier(project: Project) -> Result<Vec<Resolved>> {
    let mut tier = Resolved::of_user_tier(project.clone())?;
    if project.is_user_tier() {
        return Ok(vec![tier]);
    }
    let keep_only_guards = |package: &mut Package| {
        for hooks in package.manifest.hooks.values_mut() {
            hooks.0.retain(|hook| {
                matches!(hook.builtin.as_deref(), Some("project-guards" | "clean-up"))
            });
        }
    };
    let mut own = Resolved::load(project);
    // Started in a subfolder, Claude Code skips the project's settings, and so its hooks.
    if std::env::var_os("CLAUDE_PROJECT_DIR")
        .is_some_and(|start| path::resolve(start.as_ref()) != own.project.root)
    {
        own.packages.iter_mut().for_each(keep_only_guards);
        return Ok(vec![tier, own]);
    }
    tier.packages
        .iter_mut()
        .filter(|package| own.is_enabled(&package.name))
        .for_each(keep_only_guards);
    Ok(vec![tier])
}

fn read_payload() -> Result<Value> {
    let mut bytes = Vec::with_capacity(4096);
    if !io::stdin().is_terminal() {
        io::stdin()
            .take(PAYLOAD_LIMIT + 1)
            .read_to_end(&mut bytes)
            .context("cannot read standard input")?;
    }
    if bytes.len() as u64 > PAYLOAD_LIMIT {
        bail!(
            "its input is larger than the limit of {} MiB",
            PAYLOAD_LIMIT >> 20
        );
    }
    // A stray byte in a command must not carry it past the guards.
    let input = String::from_utf8_lossy(&bytes);
    let input = input.trim_start_matches(text::BOM);
    let mut fields = serde_json::from_str(input);
    if fields.is_err() {
        // Nor must half a surrogate pair, which JavaScript writes when it cuts an emoji in two.
        let halves = regex_lite::Regex::new(r"(?i)(\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..|(\\.)")?;
        fields = serde_json::from_str(&halves.replace_all(input, "${1}${2}"));
    }
    Ok(Value::Object(fields.context(
        "standard input is not the JSON object that a client sends",
    )?))
}
