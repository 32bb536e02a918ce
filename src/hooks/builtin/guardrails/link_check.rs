//! Reports dead links in the last answer. Off by default.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Deserialize;

use super::link_probe::Probe;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::lenient::List;
use crate::guard;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

/// No more are looked for, whatever `max_links` says.
const LINK_LIMIT: usize = 1000;

#[derive(Default, Deserialize)]
struct Settings {
    link_check: LinkCheck,
}

#[derive(Default, Deserialize)]
struct LinkCheck {
    enabled: bool,
    max_links: usize,
    timeout: u8,
    allow_hosts: List<String>,
    only_allowed: bool,
}

pub fn run(context: &Context) -> Result<Reply> {
    let Settings { link_check } = context.resolved.config(guard::PACKAGE);
    if !link_check.enabled || context.event.is_reentrant_stop() {
        return Ok(Reply::default());
    }
    if which::which("curl").is_err() {
        bail!(Diagnostic::new(
            Code::Missing,
            "the link check needs `curl` on PATH"
        ));
    }

    let mut links = links(context.event.last_message());
    links.truncate(link_check.max_links);
    let probe = Probe {
        timeout: link_check.timeout,
        allow_hosts: link_check.allow_hosts.0,
        only_allowed: link_check.only_allowed,
    };
    let dead = dead_links(links, &probe);
    if dead.is_empty() {
        return Ok(Reply::default());
    }
    Ok(Reply::notice(format!(
        "orchex: dead links in the last answer: {}",
        dead.join(", ")
    )))
}

/// Probes all links at once. Each dead one comes with its fault.
fn dead_links(links: Vec<String>, probe: &Probe) -> Vec<String> {
    let (sender, receiver) = mpsc::channel();
    for link in links {
        let sender = sender.clone();
        let probe = probe.clone();
        thread::spawn(move || {
            if let Some(fault) = probe.fault(&link) {
                _ = sender.send(format!("{link} ({fault})"));
            }
        });
    }
    drop(sender);

    // Name resolution has no time limit of its own.
    let deadline = Instant::now() + Duration::from_secs(u64::from(probe.timeout) + 2);
    let mut dead = Vec::new();
    while let Ok(link) = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        dead.push(link);
    }
    dead.sort();
    dead
}

fn links(answer: &str) -> Vec<String> {
    let ends_link = |c: char| !c.is_ascii_graphic() || "<>\"`[]{}\\|".contains(c);
    let mut links = Vec::new();
    for link in answer.split(ends_link).filter_map(link_in) {
        if links.len() < LINK_LIMIT && !links.iter().any(|known| known == link) {
            links.push(link.to_owned());
        }
    }
    links
}

/// The link in a word, without the punctuation of the sentence around it.
fn link_in(word: &str) -> Option<&str> {
    let start = ["http://", "https://"]
        .iter()
        .filter_map(|scheme| word.find(scheme))
        .min()?;
    let mut link = word[start..].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*']);
    let mut opened = link.matches('(').count();
    let mut closed = link.matches(')').count();
    while closed > opened {
        let (kept, cut) = link.rsplit_once(')')?;
        link = kept;
        closed -= 1;
        opened -= cut.matches('(').count();
    }
    Some(link)
}
