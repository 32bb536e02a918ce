//! Asks whether one link is dead.
//!
//! The links come from a model, so they must not become a way into the local network: the host is
//! resolved here, only a public address is accepted, curl is pinned to that address, and redirects
//! are not followed.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::process::Command;
use std::time::Duration;

use crate::base::process;

const CURL_CANNOT_CONNECT: i32 = 7;
const NULL_DEVICE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

#[derive(Clone)]
pub struct Probe {
    /// In seconds.
    pub timeout: u8,
    /// These are asked although they are not public: `HOST` or `HOST:PORT`.
    pub allow_hosts: Vec<String>,
    /// Asks nothing but `allow_hosts`.
    pub only_allowed: bool,
}

impl Probe {
    /// What is wrong with a link; `None` if it works, may not be asked, or cannot be judged.
    pub fn fault(&self, link: &str) -> Option<String> {
        let (scheme, rest) = link.split_once("://")?;
        let authority = rest.split(['/', '?', '#']).next()?;
        let default_port = if scheme == "https" { "443" } else { "80" };
        let (host, port) = authority
            .split_once(':')
            .unwrap_or((authority, default_port));

        let is_allowed = self
            .allow_hosts
            .iter()
            .any(|allowed| allowed == host || allowed == authority);
        if !is_allowed && (self.only_allowed || !is_domain_name(host)) {
            return None;
        }

        let Ok(addresses) = (host, port.parse().ok()?).to_socket_addrs() else {
            return Some("unknown host".into());
        };
        let addresses: Vec<SocketAddr> = addresses.collect();
        if !is_allowed && !addresses.iter().all(|address| is_public(address.ip())) {
            return None;
        }
        let address = addresses.iter().min_by_key(|address| address.is_ipv6())?;
        self.request(link, *address)
    }

    fn request(&self, link: &str, address: SocketAddr) -> Option<String> {
        let mut curl = Command::new("curl");
        curl.args(["--disable", "--silent", "--globoff"])
            .args(["--proto", "=http,https"])
            .args(["--noproxy", "*"])
            .args(["--range", "0-0"])
            .args(["--max-filesize", "1000000"])
            .args(["--max-time", &self.timeout.to_string()])
            .args(["--connect-to", &format!("::{address}")])
            .args(["--output", NULL_DEVICE])
            .args(["--write-out", "%{http_code}"])
            .args(["--url", link]);

        let limit = Duration::from_secs(u64::from(self.timeout) + 1);
        let finished = process::run(&mut curl, b"", limit).ok()?;
        match (finished.stdout.as_str(), finished.code) {
            ("404" | "410", _) => Some(finished.stdout),
            (_, Some(CURL_CANNOT_CONNECT)) => Some("no connection".into()),
            _ => None,
        }
    }
}

/// curl reads `0x7f.1` and its like as addresses, which would get round the pin.
fn is_domain_name(host: &str) -> bool {
    let Some((_, top_level)) = host.rsplit_once('.') else {
        return false;
    };
    top_level.starts_with(|c: char| c.is_ascii_alphabetic())
        && host
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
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
