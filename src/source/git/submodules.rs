//! Fetches the submodules of a commit, each at the commit that it records.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::{Remote, command};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::RelPath;
use crate::source::skills::is_aside;

/// The mode of a submodule in a tree.
const GITLINK: &str = "160000 commit ";

impl Remote {
    /// Fills their folders in what `check_out` has put into `scratch`. Theirs in turn stay empty.
    pub fn check_out_submodules(&self, commit: &str, scratch: &Path) -> Result<()> {
        let repository = scratch.join("git");
        let git = |arguments: &[&str]| self.output(&mut command(Some(&repository), arguments));
        let blob = format!("{commit}:.gitmodules");
        let config = git(&["config", "--blob", &blob, "--list", "-z"])?;
        let settings: Vec<_> = config
            .split('\0')
            .filter_map(|it| it.split_once('\n'))
            .collect();

        for entry in git(&["ls-tree", "-r", "-z", commit])?.split('\0') {
            let link = entry
                .strip_prefix(GITLINK)
                .and_then(|it| it.split_once('\t'));
            let Some((wanted, path)) = link else {
                continue;
            };
            let folder = RelPath::new(path)?;
            let Some(url) = url_of(path, &settings).filter(|_| !is_aside(&folder)) else {
                continue;
            };
            let own = scratch.join("submodule");
            fs::create_dir(&own)?;
            let fetched = self
                .at(url)
                .and_then(|remote| remote.check_out(wanted, &own));
            fetched
                .with_context(|| format!("cannot fetch `{path}` from {}", super::public(url)))?;
            let place = scratch.join("tree").join(&*folder);
            // It is an empty folder unless the commit is out to have us write through a link.
            fs::remove_dir(&place)?;
            fs::rename(own.join("tree"), place)?;
            fs::remove_dir_all(own)?;
        }
        Ok(())
    }

    /// The remote of a submodule. Only a repository on this machine may name another one there.
    fn at(&self, given: &str) -> Result<Self> {
        let mut url = given.to_owned();
        if given.starts_with("../") || given.starts_with("./") {
            url = self.url.trim_end_matches('/').into();
            for part in given.split('/').filter(|part| !matches!(*part, "" | ".")) {
                match (part, url.rfind(['/', ':'])) {
                    ("..", Some(at)) => url.truncate(at + usize::from(url[at..].starts_with(':'))),
                    _ if url.ends_with(':') => url += part,
                    _ => url = format!("{url}/{part}"),
                }
            }
        }
        if url.starts_with('-') || (!is_on_network(&url) && is_on_network(&self.url)) {
            bail!(Diagnostic::new(
                Code::Refused,
                "it is a folder of this machine"
            ));
        }
        Ok(Self {
            url,
            unattended: self.unattended,
        })
    }
}

fn url_of<'a>(path: &str, settings: &[(&str, &'a str)]) -> Option<&'a str> {
    let mut paths = settings
        .iter()
        .filter(|(_, value)| value.trim_end_matches('/') == path);
    let name = paths.find_map(|(key, _)| key.strip_suffix(".path"))?;
    let key = format!("{name}.url");
    settings.iter().find(|it| it.0 == key).map(|it| it.1)
}

fn is_on_network(url: &str) -> bool {
    let schemes = ["https://", "http://", "ssh://", "git://"];
    let host = url.split_once(':').map_or("", |(host, _)| host);
    let is_scp =
        host.len() > 1 && !host.contains('/') && !url.contains("://") && !url.contains("::");
    is_scp || schemes.iter().any(|scheme| url.starts_with(scheme))
}
