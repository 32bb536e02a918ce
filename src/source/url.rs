//! Keeps the credentials in a URL out of the intent, the lock and every message.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::base::parallel::locked;

/// URLs as they were typed, by their public form. Credentials are kept nowhere else.
static TYPED: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// A URL without its credentials.
pub fn public(url: &str) -> String {
    let (scheme, rest) = match url.split_once("://") {
        None | Some(("file", _)) => return url.into(),
        Some(parts) => parts,
    };
    let rest = rest.split('?').next().unwrap_or(rest);
    let Some((login, address)) = split_login(rest) else {
        return format!("{scheme}://{rest}");
    };

    // SSH needs the user's name. Over HTTP, the name itself is often the token.
    let user = login.split(':').next().unwrap_or_default();
    if scheme.contains("ssh") && !user.is_empty() {
        format!("{scheme}://{user}@{address}")
    } else {
        format!("{scheme}://{address}")
    }
}

/// Splits `name:password@host/path` before the host. A password may hold a `/` or an `@`.
pub(super) fn split_login(text: &str) -> Option<(&str, &str)> {
    let first_at = text.find('@')?;
    // A path may hold an `@` too. Only the port tells `host:8080/a@b` from `name:pass/word@host`.
    if let Some((start, _)) = text[..first_at].split_once('/') {
        let (_, after_colon) = start.split_once(':')?;
        if start.starts_with('[') || after_colon.parse::<u16>().is_ok() {
            return None;
        }
    }
    let up_to_path = text[first_at..].split('/').next()?;
    let last_at = first_at + up_to_path.rfind('@')?;
    Some((&text[..last_at], &text[last_at + 1..]))
}

/// Lets git use this URL's credentials for the rest of the process, where it gets the public form.
pub fn remember_credentials(url: &str) {
    let public = public(url);
    if public != url {
        locked(&TYPED).insert(public, url.into());
    }
}

/// A public URL with any credentials that were remembered for it.
pub fn with_credentials(public: &str) -> String {
    let typed = locked(&TYPED).get(public).cloned();
    typed.unwrap_or_else(|| public.into())
}

/// What git has printed, without the credentials that it was given for this URL.
pub fn hide_credentials(output: &str, public: &str) -> String {
    let typed = with_credentials(public);
    let mut output = output.replace(&typed, public);
    for part in typed.split([':', '/', '@', '?', '=', '&']) {
        if part.len() > 2 && !public.contains(part) {
            output = output.replace(part, "***");
        }
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_public_form_has_no_credentials_and_stores_none() {
        let cases = [
            ("https://token@host/a.git", "https://host/a.git"),
            ("https://me:p/w@d@host/a?key=1", "https://host/a"),
            ("https://host:8080/a@b", "https://host:8080/a@b"),
            ("https://host/a@b", "https://host/a@b"),
            ("https://[::1]/a@b", "https://[::1]/a@b"),
            ("ssh://git:secret@host/a", "ssh://git@host/a"),
            ("git@host:a/b", "git@host:a/b"),
            ("file:///a@b?c", "file:///a@b?c"),
        ];
        for (typed, expected) in cases {
            assert_eq!(public(typed), expected);
            assert_eq!(with_credentials(expected), expected);
        }
    }
}
