//! Holds the address of a source against a pattern, by where git would really go.

use crate::base::path;
use crate::base::wildcard::wildcard;
use crate::project::Project;

const DEFAULT_PORTS: [(&str, &str); 3] = [("https", ":443"), ("http", ":80"), ("ssh", ":22")];

/// A folder has neither a scheme nor a host.
struct Address {
    scheme: String,
    host: String,
    path: String,
}

/// Host and path are compared apart, so that a `*` in the host does not reach into the path.
pub fn matches(pattern: &str, address: &str, project: &Project) -> bool {
    if pattern == "*" {
        return true;
    }
    let address = Address::parse(address, project);
    // The server would decode these, and they could then lead out of the allowed folder.
    let lower = address.path.to_ascii_lowercase();
    let is_disguised = |sign| lower.contains(sign);
    if !address.scheme.is_empty() && ["%2e", "%2f", "%5c", "\\"].into_iter().any(is_disguised) {
        return false;
    }
    if pattern.starts_with('*') && !pattern.contains("://") {
        return wildcard(without_suffix(pattern), &(address.host + &address.path));
    }

    let pattern = Address::parse(pattern, project);
    let takes_any_path = pattern.path.is_empty() && pattern.host.ends_with('*');
    wildcard(&pattern.scheme, &address.scheme)
        && wildcard(&pattern.host, &address.host)
        && (takes_any_path || wildcard(&pattern.path, &address.path))
}

impl Address {
    fn parse(text: &str, project: &Project) -> Self {
        if let Some((scheme, rest)) = text.split_once("://") {
            let scheme = scheme.to_ascii_lowercase();
            // Only HTTP knows queries and fragments. Elsewhere they are part of the path.
            let end = rest.find(['?', '#']).filter(|_| scheme.starts_with("http"));
            let rest = &rest[..end.unwrap_or(rest.len())];
            let (login_and_host, path) =
                rest.split_at(rest.find(['/', '\\']).unwrap_or(rest.len()));
            return Self::remote(scheme, login_and_host, path);
        }
        match text.split_once(':') {
            Some((host, path)) if host.len() > 1 && !host.contains(['/', '\\']) => {
                Self::remote("ssh".into(), host, path)
            }
            _ => {
                let folder = path::resolve(&project.root.join(path::expand_home(text)));
                Self::remote(String::new(), "", &path::with_slashes(&folder))
            }
        }
    }

    fn remote(scheme: String, login_and_host: &str, path: &str) -> Self {
        let host = login_and_host.rsplit('@').next().unwrap_or_default();
        let port = DEFAULT_PORTS.iter().find(|(name, _)| *name == scheme);
        let host = port
            .and_then(|(_, port)| host.strip_suffix(port))
            .unwrap_or(host);

        let mut segments = Vec::new();
        for segment in path.split('/') {
            match segment {
                "" | "." => {}
                ".." => _ = segments.pop(),
                name => segments.push(format!("/{name}")),
            }
        }
        Self {
            scheme,
            host: host.to_ascii_lowercase(),
            path: without_suffix(&segments.concat()).into(),
        }
    }
}

fn without_suffix(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.strip_suffix(".git")
        .unwrap_or(path)
        .trim_end_matches('/')
}
