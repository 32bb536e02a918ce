//! Keeps teammates with different versions from undoing each other's syncs.

use anyhow::{Result, bail};

use super::workspace::Workspace;
use crate::project::LOCK;
use crate::project::lock::{Builtin, Lock};
use crate::render::Desired;
use crate::source::{self, BUILTIN};

impl Workspace {
    pub(super) fn builtin_stamp(
        &self,
        desired: &Desired,
        coming: &Lock,
    ) -> Result<Option<Builtin>> {
        let ours = Builtin {
            version: env!("CARGO_PKG_VERSION").into(),
            digest: source::DIGEST.into(),
        };
        if !desired.packages.values().any(|source| source == BUILTIN) {
            return Ok(None);
        }
        let Some((lock, theirs)) = self
            .recorded
            .lock
            .as_ref()
            .and_then(|lock| Some((lock, lock.builtin.as_ref()?)))
        else {
            return Ok(Some(ours));
        };
        if theirs.digest == ours.digest {
            return Ok(Some(theirs.clone()));
        }
        let is_builtin = |package: &str| {
            desired
                .packages
                .get(package)
                .is_some_and(|source| source == BUILTIN)
        };
        let differs = lock.slots().chain(coming.slots()).any(|slot| {
            let (old, new) = (lock.get(&slot), coming.get(&slot));
            let is_ours = desired.outputs.get(&slot).is_none_or(|output| {
                output
                    .origin
                    .source
                    .as_deref()
                    .is_none_or(|source| source == BUILTIN)
            });
            is_ours
                && old
                    .or(new)
                    .is_some_and(|record| record.package.as_deref().is_none_or(is_builtin))
                && old.map(|old| &old.hash) != new.map(|new| &new.hash)
        });
        if !differs {
            return Ok(Some(theirs.clone()));
        }
        if semver::Version::parse(&theirs.version).ok() > semver::Version::parse(&ours.version).ok()
        {
            bail!(
                "{LOCK} was written by orchex {}, and this is {} with another catalog; upgrade orchex and run again",
                theirs.version,
                ours.version
            );
        }
        Ok(Some(ours))
    }
}
