//! Reports dead links in the last answer. Off by default.
//!
//! The links come from a model, so they must not become a way into the local network: the host is resolved here, only
//! a public address is accepted, curl is pinned to that address, and redirects are not followed.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::process::Command;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use serde::Deserialize;

use crate::base::lenient::List;
use crate::base::process;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

#[derive(Default, Deserialize)]
struct Settings {
    link_check: LinkCheck,
}

#[derive(Clone, Default, Deserialize)]
struct LinkCheck {
    enabled: bool,
    max_links: usize,
    timeout: u8,
    /// Checked although they are not public: `HOST` or `HOST:PORT`.
    allow_hosts: List<String>,
    /// Checks nothing but `allow_hosts`.
    only_allowed: bool,
}

pub fn run(context: &Context) -> Result<Reply> {
    let settings = context
        .resolved
        .config::<Settings>(super::PACKAGE)
        .link_check;
    if !settings.enabled || context.event.is_reentrant_stop() {
        return Ok(Reply::default());
    }
    which::which("curl")
        .ok()
        .context("the link check needs `curl` on PATH")?;
    let (sender, verdicts) = mpsc::channel();
    for link in links(context.event.text("last_assistant_message"))
        .into_iter()
        .take(settings.max_links)
    {
        let (sender, settings) = (sender.clone(), settings.clone());
        thread::spawn(move || {
            probe(&link, &settings).map(|fault| sender.send(format!("{link} ({fault})")))
        });
    }
    drop(sender);
    // Name resolution has no time limit of its own.
    let deadline = Instant::now() + Duration::from_secs(u64::from(settings.timeout) + 2);
    let mut dead: Vec<String> = std::iter::from_fn(|| {
        verdicts
            .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            .ok()
    })
    .collect();
    dead.sort();
    Ok(if dead.is_empty() {
        Reply::default()
    } else {
        Reply::notice(format!(
            "orchex: dead links in the last answer: {}",
            dead.join(", ")
        ))
    })
}

fn links(answer: &str) -> Vec<String> {
    let mut links = Vec::new();
    for word in answer.split(|c: char| !c.is_ascii_graphic() || "<>\"`[]{}\\|".contains(c)) {
        let Some(start) = ["http://", "https://"]
            .iter()
            .filter_map(|scheme| word.find(scheme))
            .min()
        else {
            continue;
        };
        let mut link = word[start..].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*']);
        while link.matches(')').count() > link.matches('(').count() {
            link = link.rsplit_once(')').unwrap_or_default().0;
        }
        if links.len() < 1000 && !links.iter().any(|known| known == link) {
            links.push(link.to_owned());
        }
    }
    links
}

/// What is wrong with a link; `None` if it works, may not be asked, or cannot be judged.
fn probe(link: &str, settings: &LinkCheck) -> Option<String> {
    let (scheme, rest) = link.split_once("://")?;
    let authority = rest.split(['/', '?', '#']).next()?;
    let (host, port) = authority
        .split_once(':')
        .unwrap_or((authority, if scheme == "https" { "443" } else { "80" }));
    let is_allowed = settings
        .allow_hosts
        .iter()
        .any(|allowed| allowed == host || allowed == authority);
    // curl reads `0x7f.1` and its like as addresses, which would get round the pin.
    let is_name = host
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
        && host
            .rsplit_once('.')
            .is_some_and(|(_, top)| top.starts_with(|c: char| c.is_ascii_alphabetic()));
    if !is_allowed && (settings.only_allowed || !is_name) {
        return None;
    }
    let Ok(addresses) = (host, port.parse().ok()?).to_socket_addrs() else {
        return Some("unknown host".into());
    };
    let addresses: Vec<SocketAddr> = addresses.collect();
    let address = addresses.iter().min_by_key(|address| address.is_ipv6())?;
    if !is_allowed && !addresses.iter().all(|address| is_public(address.ip())) {
        return None;
    }
    let mut curl = Command::new("curl");
    curl.args([
        "--disable",
        "--silent",
        "--globoff",
        "--proto",
        "=http,https",
        "--noproxy",
        "*",
        "--range",
        "0-0",
        "--max-filesize",
        "1000000",
    ]);
    curl.args([
        "--max-time",
        &settings.timeout.to_string(),
        "--connect-to",
        &format!("::{address}"),
    ]);
    curl.args([
        "--output",
        if cfg!(windows) { "NUL" } else { "/dev/null" },
        "--write-out",
        "%{http_code}",
        "--url",
        link,
    ]);
    let finished = process::run(
        &mut curl,
        b"",
        Duration::from_secs(u64::from(settings.timeout) + 1),
    )
    .ok()?;
    match (&*finished.stdout, finished.code) {
        ("404" | "410", _) => Some(finished.stdout),
        (_, Some(7)) => Some("no connection".into()),
        _ => None,
    }
}

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => {
            let is_reserved = matches!(
                v4.octets(),
                [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
            );
            !(is_reserved
                || v4.is_private()
                || v4.is_loopback()
                || v4.is_link_local()
                || v4.is_documentation())
        }
        // Global unicast, without the ranges that carry an IPv4 address or are for documentation.
        IpAddr::V6(v6) => {
            !matches!(v6.segments(), [..=0x1fff | 0x4000.. | 0x2002, ..] | [0x2001, 0 | 0xdb8, ..])
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_addresses_count_as_public() {
        for private in [
            "127.0.0.1",
            "10.1.2.3",
            "172.16.0.1",
            "192.168.1.1",
            "169.254.1.1",
            "100.64.0.1",
            "0.0.0.0",
            "::1",
            "fe80::1",
            "fd00::1",
            "::ffff:10.0.0.1",
        ] {
            assert!(!is_public(private.parse().unwrap()), "{private}");
        }
        assert!(
            is_public("93.184.215.14".parse().unwrap())
                && is_public("2606:2800::1".parse().unwrap())
        );
    }
}
