//! The grammar of an address: a folder, a git URL, `owner/repo[/path]`, or a browser's URL.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{github, is_url};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path;
use crate::source::url;

const GITHUB: &str = "github.com";
/// On these hosts a query string is a browser's. Elsewhere it may be a token that git needs.
const WEBSITES: [&str; 2] = [GITHUB, "gitlab.com"];
/// The kinds of page whose URL goes on with a ref.
const PAGES: [&str; 6] = ["tree", "blob", "raw", "commit", "tags", "releases/tag"];

/// A URL in here still has its credentials.
#[derive(Debug, PartialEq)]
pub enum Address {
    Folder {
        folder: PathBuf,
        reference: Option<String>,
    },
    Git {
        url: String,
        reference: Option<String>,
        path: Option<String>,
    },
    /// Only the remote knows how many parts of `rest` are the ref, and how many the path.
    Page {
        url: String,
        rest: String,
        is_file: bool,
    },
}

impl Address {
    /// A folder that exists wins over every other reading.
    pub fn parse(given: &str) -> Result<Self> {
        if let Some((start, reference)) = split_after_folder(given) {
            return Ok(Self::Folder {
                folder: dunce::canonicalize(path::expand_home(start))?,
                reference: checked(reference)?,
            });
        }
        if let Some((start, reference)) = given.strip_prefix("file://").and_then(split_after_folder)
        {
            return Ok(Self::Git {
                url: format!("file://{}", start.trim_end_matches('/')),
                reference: checked(reference)?,
                path: None,
            });
        }
        Self::parse_remote(given.trim())
    }

    fn parse_remote(given: &str) -> Result<Self> {
        if let Some((scheme, rest)) = given.split_once("://") {
            return Self::parse_url(scheme, rest);
        }
        if is_url(given)
            && let Some((host, rest)) = given.split_once(':')
        {
            let tail = Tail::of(rest);
            return Ok(Self::Git {
                url: format!("{host}:{}", tail.path),
                reference: checked(tail.reference)?,
                path: None,
            });
        }

        let tail = Tail::of(given);
        let parts: Vec<&str> = tail.path.split('/').collect();
        match parts.as_slice() {
            // No owner on GitHub has a dot, so this is a URL without its scheme.
            [host, _, _, ..] if is_name(host) && host.contains('.') => {
                Self::parse_url("https", given)
            }
            [owner, repository, inner @ ..] if is_name(owner) && !repository.is_empty() => {
                Ok(Self::Git {
                    url: github(&format!("{owner}/{repository}")),
                    reference: checked(tail.reference)?,
                    path: joined(inner),
                })
            }
            _ => {
                let message = format!(
                    "`{given}` does not exist as a folder, and is neither a git URL nor \
                     `owner/repo`"
                );
                bail!(Diagnostic::new(Code::Missing, message))
            }
        }
    }

    fn parse_url(scheme: &str, rest: &str) -> Result<Self> {
        let after_login = url::split_login(rest).map_or(rest, |(_, after)| after);
        let host = after_login.split('/').next().unwrap_or_default();
        let login = &rest[..rest.len() - after_login.len()];
        let inner = &after_login[host.len()..];
        if host.is_empty() && (scheme != "file" || inner.is_empty()) {
            let message = format!("the URL has nothing to reach after `{scheme}://`");
            bail!(Diagnostic::new(Code::Invalid, message).help("give the repository's whole URL"));
        }
        let known = WEBSITES
            .into_iter()
            .find(|site| host.strip_prefix("www.").unwrap_or(host) == *site);
        let origin = format!("{scheme}://{login}{}", known.unwrap_or(host));

        let is_web = matches!(scheme, "http" | "https");
        if is_web && let Some(page) = Self::parse_page(&origin, inner) {
            return Ok(page);
        }

        let mut tail = Tail::of(inner);
        if is_web && known.is_some() {
            // A repository's front page links to the headings of its README.
            let is_tab = tail.query.starts_with("?tab=");
            if inner.contains('#') && (is_tab || tail.reference == Some("readme")) {
                tail.reference = None;
            }
            tail.query = "";
        }
        let parts: Vec<&str> = tail.path.split('/').collect();
        let (url, path) = match parts.as_slice() {
            ["", owner, repository, inner @ ..] if known == Some(GITHUB) && !inner.is_empty() => {
                let repository = repository.trim_end_matches(".git");
                (format!("{origin}/{owner}/{repository}.git"), joined(inner))
            }
            _ => (format!("{origin}{}{}", tail.path, tail.query), None),
        };
        Ok(Self::Git {
            url,
            reference: checked(tail.reference)?,
            path,
        })
    }

    /// GitHub's `/owner/repo/tree/…`, or GitLab's `/group/subgroup/repo/-/tree/…`, on any host.
    fn parse_page(origin: &str, inner: &str) -> Option<Self> {
        let inner = inner.split(['?', '#']).next()?.trim_matches('/');
        let (repository, page) = inner.split_once("/-/").or_else(|| {
            let (end, _) = inner.match_indices('/').nth(1)?;
            Some((&inner[..end], &inner[end + 1..]))
        })?;
        let (kind, rest) = PAGES.into_iter().find_map(|kind| {
            let rest = page.strip_prefix(kind)?.strip_prefix('/')?;
            Some((kind, rest))
        })?;
        Some(Self::Page {
            url: format!("{origin}/{}.git", repository.trim_end_matches(".git")),
            rest: percent_decoded(rest),
            is_file: matches!(kind, "blob" | "raw"),
        })
    }
}

/// What follows the host: `PATH[@REF][?QUERY][#REF]`.
struct Tail<'a> {
    path: &'a str,
    /// With its `?`, or empty.
    query: &'a str,
    reference: Option<&'a str>,
}

impl<'a> Tail<'a> {
    fn of(text: &'a str) -> Self {
        let (text, mut reference) = match text.split_once('#') {
            Some((before, after)) => (before, Some(after)),
            None => (text, None),
        };
        let (mut path, query) = text.split_at(text.find('?').unwrap_or(text.len()));
        if reference.is_none()
            && let Some(at) = start_of_ref(path)
        {
            reference = Some(&path[at + 1..]);
            path = &path[..at];
        }
        Self {
            path: path.trim_end_matches('/'),
            query,
            reference,
        }
    }
}

/// The first `@`, since a tag may hold another. One that starts a name, as in `/@team/kit`, is
/// part of the path, unless that name comes last and follows a whole `owner/repo/`.
fn start_of_ref(path: &str) -> Option<usize> {
    let mut signs = path.match_indices('@').map(|(at, _)| at);
    signs.find(|&at| {
        let (before, after) = path.split_at(at);
        let starts_name = before.is_empty() || before.ends_with('/');
        !starts_name || (before.trim_matches('/').contains('/') && !after.contains('/'))
    })
}

/// The longest start of the text that is a folder, and the ref after it.
fn split_after_folder(text: &str) -> Option<(&str, Option<&str>)> {
    let splits = text
        .rmatch_indices(['@', '#'])
        .map(|(at, _)| (&text[..at], Some(&text[at + 1..])));
    // A folder named `git` must not capture `git@host:path`. No ref holds a colon.
    let mut readings = [(text, None)].into_iter().chain(splits);
    readings.find(|(start, reference)| {
        !reference.is_some_and(|it| it.contains(':')) && path::expand_home(start).is_dir()
    })
}

fn checked(reference: Option<&str>) -> Result<Option<String>> {
    let reference = reference.map(|text| text.trim_end_matches('/'));
    if reference == Some("") {
        let fault = Diagnostic::new(Code::Invalid, "the address ends where its ref should be");
        bail!(fault.help("put a branch, tag, commit or range after the `@` or `#`"));
    }
    Ok(reference.map(Into::into))
}

fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
}

fn joined(parts: &[&str]) -> Option<String> {
    Some(parts.join("/")).filter(|path| !path.is_empty())
}

fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let code = piece.get(..2).map(|hex| u8::from_str_radix(hex, 16));
        if let Some(Ok(byte)) = code {
            bytes.push(byte);
            bytes.extend(piece[2..].bytes());
        } else {
            bytes.push(b'%');
            bytes.extend(piece.bytes());
        }
    }
    String::from_utf8_lossy(&bytes).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::mutants::{mutants, mutants_with};
    use crate::source::spec::range::Range;

    /// Each row is an address, and then its URL, ref and path, or its URL, kind and the rest.
    const TABLE: &str = "
        a/b                                   https://github.com/a/b.git - -
        a/b.git/                              https://github.com/a/b.git - -
        a/b@^1.2                              https://github.com/a/b.git ^1.2 -
        a/b/@v1                               https://github.com/a/b.git v1 -
        a/b#feature/x                         https://github.com/a/b.git feature/x -
        a/b@kit@1.0                           https://github.com/a/b.git kit@1.0 -
        a/b/c/d@feature/x                     https://github.com/a/b.git feature/x c/d
        a/b/@c/d                              https://github.com/a/b.git - @c/d
        github.com/a/b@v1                     https://github.com/a/b v1 -
        https://www.github.com/a/b/           https://github.com/a/b - -
        https://github.com/a/b/c#v1           https://github.com/a/b.git v1 c
        https://github.com/a/b?tab=readme#use https://github.com/a/b - -
        https://h/a/b/c.git@v1                https://h/a/b/c.git v1 -
        https://me:p/w@h:8/a@v1?key=k         https://me:p/w@h:8/a?key=k v1 -
        https://h/@team/a                     https://h/@team/a - -
        https://h/a@b#v1                      https://h/a@b v1 -
        ssh://git@h:22/a/b                    ssh://git@h:22/a/b - -
        ssh://git@h/a/b@x/y                   ssh://git@h/a/b x/y -
        git@h:a/b.git                         git@h:a/b.git - -
        git@h:a/b.git@~1.2                    git@h:a/b.git ~1.2 -
        h.example:b#v1                        h.example:b v1 -
        file:///no/such@v1                    file:///no/such v1 -
        https://github.com/a/b/tree/x/y/      https://github.com/a/b.git folder x/y
        https://h/a/b/blob/x/c%2B/SKILL.md#L1 https://h/a/b.git file x/c+/SKILL.md
        https://h/a/b/releases/tag/v1         https://h/a/b.git folder v1
        https://h/a/b/c/-/tree/x?ref_type=tag https://h/a/b/c.git folder x";

    #[test]
    fn each_spelling_has_its_url_ref_and_path() {
        for row in TABLE.trim().lines() {
            let (given, expected) = row.trim().split_once(' ').unwrap();
            let shown = |part: Option<String>| part.unwrap_or("-".into());
            let found = match Address::parse(given).unwrap() {
                Address::Git {
                    url,
                    reference,
                    path,
                } => format!("{url} {} {}", shown(reference), shown(path)),
                Address::Page { url, rest, is_file } => {
                    format!("{url} {} {rest}", if is_file { "file" } else { "folder" })
                }
                Address::Folder { .. } => "a folder".into(),
            };
            assert_eq!(found, expected.trim(), "{given}");
        }
        for given in [
            "",
            "kit",
            "./no/such",
            "/no/such",
            "a/b@",
            "a/b#",
            "@v1",
            "https://",
        ] {
            assert!(Address::parse(given).is_err(), "{given}");
        }
    }

    #[test]
    fn any_ref_leaves_the_repository_as_it_is() {
        let urls = [
            "https://h/a/b.git",
            "https://me:pw@h:8/a/b.git",
            "ssh://git@h/a/b.git",
            "git@h:a/b.git",
            "file:///a/b.git",
        ];
        // Git allows no colon in a ref, and no slash at its end.
        let references = mutants(&["v1.2", "feature/x", "kit@1.0", "^1.2"])
            .filter(|it| !it.contains(':') && !it.ends_with('/'));
        for (reference, url) in references.zip(urls.into_iter().cycle()) {
            let sign = if reference.contains('#') { '#' } else { '@' };
            let given = format!("{url}{sign}{reference}");
            let expected = Address::Git {
                url: url.into(),
                reference: Some(reference),
                path: None,
            };
            assert_eq!(Address::parse_remote(&given).unwrap(), expected);
        }
    }

    #[test]
    fn a_damaged_address_is_refused_or_has_no_empty_part() {
        let rows = TABLE.lines();
        let samples: Vec<&str> = rows.filter_map(|it| it.split_whitespace().next()).collect();
        let pieces = ["/", "://", ":", "@", "#", "?", "%", "/-/", "^", "é", ""];
        for given in mutants_with(&samples, &pieces) {
            let Ok(Address::Git {
                url,
                reference,
                path,
            }) = Address::parse_remote(&given)
            else {
                continue;
            };
            let parts = [Some(url.as_str()), reference.as_deref(), path.as_deref()];
            assert!(!parts.contains(&Some("")), "{given}");
            if let Some(reference) = reference
                && let Ok(Some(range)) = Range::parse(&reference)
            {
                assert_eq!(range.to_string(), reference);
            }
        }
    }
}
