//! Brings a project in line with its intent as that stands, with as little work as the change needs.
//!
//! If the stat cache shows no change, there is nothing to do. If only the text of some sources has
//! changed, `partial` rebuilds what is made from them. Anything else takes a whole run.

mod partial;
pub(super) mod settled;

use anyhow::Result;

use super::transaction::{self, Options, Outcome, edit_nothing};
use crate::project::{LOCK, Project};
use crate::reconcile::stat_cache::{Cache, Clock};
use settled::Standing;

pub fn run(project: &Project, options: Options) -> Result<Outcome> {
    if options.dry_run || options.force {
        return transaction::run(project, options, edit_nothing);
    }
    let cache = Cache::load(project);
    if let Some(cache) = cache.as_ref().filter(|it| it.changed.is_empty())
        && let Some(standing) = Standing::of(cache)
    {
        let mut outcome = Outcome {
            is_repeated: true,
            ..Outcome::default()
        };
        standing.add_to(&mut outcome);
        return Ok(outcome);
    }
    // To note the clock leaves a file, and a first run that fails must leave none.
    if !project.path(LOCK).exists() {
        return transaction::run(project, options, edit_nothing);
    }

    let exclusive = options.lock(project)?;
    let clock = Clock::note(project);
    let (ready, unchanged) = cache.and_then(|it| partial::plan(project, &it)).unzip();
    let (workspace, outcome) =
        transaction::converge(project, options, &edit_nothing, ready, &exclusive)?;
    if let Some(clock) = clock {
        settled::remember(&workspace, &outcome, clock, unchanged.unwrap_or_default());
    }
    Ok(outcome)
}
