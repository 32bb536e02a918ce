//! `hook EVENT`. Reached before clap, whose usage errors exit with the 2 that a client takes for "block".

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use serde_json::Value;

use crate::base::{path, text, ui};
use crate::catalog::package::Package;
use crate::client::Client;
use crate::hooks::harness::Harness;
use crate::hooks::protocol;
use crate::hooks::reply::Reply;
use crate::project::Project;

const PAYLOAD_LIMIT: u64 = 64 << 20;

/// Unknown flags are passed over: they may be meant for a newer orchex.
pub fn run(words: &[OsString]) {
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let words: Vec<&str> =
        words.iter().flat_map(|word| word.splitn(if word.starts_with("--") { 2 } else { 1 }, '=')).collect();
    let value_of = |flag: &str| {
        words
            .iter()
            .position(|word| *word == flag)
            .map(|at| words.get(at + 1).copied().filter(|value| !value.starts_with('-')))
    };
    let is_event = |word: &&str| {
        word.starts_with(char::is_alphabetic)
            && *word != "hook"
            && !["--project", "--client"].iter().any(|flag| value_of(flag).flatten() == Some(word))
    };
    let mut name = words.iter().copied().find(is_event).unwrap_or_default().to_owned();

    let client = value_of("--client").flatten().and_then(|name| Client::from_str(name, true).ok()).unwrap_or_default();

    let answer = || -> Result<Reply> {
        let payload = read_payload()?;
        if name.is_empty() {
            name = payload["hook_event_name"].as_str().context("no event is named; call `orchex hook EVENT`")?.into();
        }
        let project = value_of("--project")
            .map_or_else(Project::discover, |folder| Project::at(Path::new(folder.unwrap_or("."))))?;
        let harnesses = if words.contains(&"--global") { of_user_tier(project)? } else { vec![Harness::load(project)] };
        let events = protocol::events(client, &name, payload);
        let replies =
            events.iter().flat_map(|event| harnesses.iter().map(|harness| crate::hooks::dispatch(harness, event)));
        Ok(replies.collect())
    };
    let answered = std::panic::catch_unwind(std::panic::AssertUnwindSafe(answer))
        .unwrap_or_else(|_| bail!("it crashed, which is a bug"));
    let reply = answered.unwrap_or_else(|error| {
        Reply::notice(format!("orchex: no hook or guard ran for this {name} event: {error:#}"))
    });
    match protocol::answer(client, &name, &reply) {
        Value::Null => ui::raw(reply.plain.as_bytes()),
        output => ui::raw(format!("{output}\n").as_bytes()),
    }
}

/// A package in both tiers runs once, from the project. Each tier has a `guards.yaml`, though, and both are enforced.
fn of_user_tier(project: Project) -> Result<Vec<Harness>> {
    let mut tier = Harness::of_user_tier(project.clone())?;
    if project.is_user_tier() {
        return Ok(vec![tier]);
    }
    let keep_only_guards = |package: &mut Package| {
        for hooks in package.manifest.hooks.values_mut() {
            hooks.0.retain(|hook| matches!(hook.builtin.as_deref(), Some("project-guards" | "clean-up")));
        }
    };
    let mut own = Harness::load(project);
    // Started in a subfolder, Claude Code skips the project's settings, and so its hooks.
    if std::env::var_os("CLAUDE_PROJECT_DIR").is_some_and(|start| path::resolve(start.as_ref()) != own.project.root) {
        own.packages.iter_mut().for_each(keep_only_guards);
        return Ok(vec![tier, own]);
    }
    tier.packages.iter_mut().filter(|package| own.is_enabled(&package.name)).for_each(keep_only_guards);
    Ok(vec![tier])
}

fn read_payload() -> Result<Value> {
    let mut bytes = Vec::with_capacity(4096);
    if !io::stdin().is_terminal() {
        io::stdin().take(PAYLOAD_LIMIT + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
    }
    if bytes.len() as u64 > PAYLOAD_LIMIT {
        bail!("its input is larger than the limit of {} MiB", PAYLOAD_LIMIT >> 20);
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
    Ok(Value::Object(fields.context("standard input is not the JSON object that a client sends")?))
}
