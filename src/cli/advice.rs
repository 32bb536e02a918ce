//! Tells the user how to settle a change.

use crate::model::text_link;
use crate::ops::remedy::{Remedy, quoted};
use crate::ops::transaction::Outcome;
use crate::project::INTENT;
use crate::reconcile::plan::Change;

/// What stands between the ways out.
pub struct Layout {
    /// After a command that is followed by an alternative.
    before_or: &'static str,
    /// Between the way to keep the user's version and the way to replace it.
    before_replacing: &'static str,
}

pub const ONE_LINE: Layout = Layout {
    before_or: ", ",
    before_replacing: "; ",
};

/// One way out on each line, indented to stand under the path.
pub const LINES: Layout = Layout {
    before_or: ",\n           ",
    before_replacing: "\n         ",
};

pub fn fix(outcome: &Outcome, change: &Change, layout: &Layout) -> String {
    let Some(remedy) = outcome.remedies.get(&change.slot) else {
        return "run `orchex sync`".into();
    };
    let exclude = format!("add \"{}\" to `exclude` in {INTENT}", change.slot);
    let Layout {
        before_or,
        before_replacing,
    } = layout;
    match remedy {
        Remedy::PinAnew => "this source differs from its pin in the lock; \
                            run `orchex sync` to pin it anew, or undo the edit"
            .into(),
        Remedy::DeleteOrExclude => {
            format!("no longer wanted, but you changed it: delete it, or to keep it {exclude}")
        }
        Remedy::RemoveLink { source } => format!(
            "it leads into {source}, which orchex never changes: \
             remove the link and run `orchex sync`{before_or}or {exclude}"
        ),
        Remedy::RestoreLink(link) => {
            let cure = text_link::CURE;
            format!("{link} is a link that git checked out as text: {cure}")
        }
        Remedy::MoveAway(obstacle) => format!(
            "{obstacle} is in the way: move it and run `orchex sync`{before_or}or {exclude}"
        ),
        Remedy::RedoPatch { file, at, header } => format!(
            "{at}: the hunk `{header}` no longer applies, so this stays as it was{before_replacing}\
             to keep your change, bring in by hand what `orchex diff` shows of the new version\
             {before_or}and run `orchex patch {}`{before_replacing}\
             to give it up, delete {file} and run `orchex sync`",
            quoted(&change.slot.path)
        ),
        Remedy::KeepOrReplace { commands } => {
            let mut ways: Vec<String> = commands.iter().map(|it| format!("`{it}`")).collect();
            ways.push(exclude);
            let keep = ways.join(&format!("{before_or}or "));
            let replace = "to replace it after a backup, `orchex sync --force`";
            format!("to keep yours, {keep}{before_replacing}{replace}")
        }
    }
}
