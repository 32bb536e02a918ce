//! Tells the user how to settle a change.

use crate::model::output::Output;
use crate::model::text_link;
use crate::ops::transaction::Outcome;
use crate::project::INTENT;
use crate::reconcile::plan::{Action, Bar, Change, Plan};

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
    if change.action != Action::Keep {
        return "run `orchex sync`".into();
    }
    if change.is_edited_source() {
        return "this source differs from its pin in the lock; \
                run `orchex sync` to pin it anew, or undo the edit"
            .into();
    }

    let exclude = format!("add \"{}\" to `exclude` in {INTENT}", change.slot);
    let Some(output) = outcome.desired.outputs.get(&change.slot) else {
        return format!("no longer wanted, but you changed it: delete it, or to keep it {exclude}");
    };
    let Layout {
        before_or,
        before_replacing,
    } = layout;
    match outcome.plan.barred.get(&change.slot.path) {
        Some(Bar::InSource(source)) => {
            return format!(
                "it leads into {source}, which orchex never changes: \
                 remove the link and run `orchex sync`{before_or}or {exclude}"
            );
        }
        Some(Bar::TextLink(link)) => {
            let cure = text_link::CURE;
            return format!("{link} is a link that git checked out as text: {cure}");
        }
        None => {}
    }
    if let Some(obstacle) = outcome.plan.obstacles.get(&change.slot) {
        return format!(
            "{obstacle} is in the way: move it and run `orchex sync`{before_or}or {exclude}"
        );
    }

    let keep = match way_to_keep(&outcome.plan, change, output) {
        Some(Way::Run(command)) => format!("`{command}`{before_or}or {exclude}"),
        Some(Way::Edit(step)) => format!("{step}, or {exclude}"),
        None => exclude,
    };
    let replace = "to replace it after a backup, `orchex sync --force`";
    format!("to keep yours, {keep}{before_replacing}{replace}")
}

enum Way {
    Run(String),
    Edit(String),
}

/// A better way to keep the user's version than an entry in `exclude`, where there is one.
fn way_to_keep(plan: &Plan, change: &Change, output: &Output) -> Option<Way> {
    let path = &change.slot.path;
    let package = change.package.as_deref().unwrap_or_default();
    let is_ours = plan.lock.get(&change.slot).is_some();
    let is_entry = change.slot.place.is_some();

    if is_ours && let Some(name) = &output.origin.composition {
        return Some(Way::Run(format!("orchex facet extract --name {name}")));
    }
    if path.starts_with(".claude/config/") {
        return Some(Way::Run(format!("orchex config set {package} KEY VALUE")));
    }
    if is_ours && let Some(part) = output.origin.parts.first() {
        return Some(Way::Edit(if is_entry {
            format!("move it out of the block, or into a facet that `orchex why {path}` names")
        } else {
            format!("make the edit in {}", part.from)
        }));
    }
    if !is_ours && !is_entry && plan.lock.packages.contains_key(package) {
        let short = path.strip_prefix(".claude/").unwrap_or(path);
        let word = shlex::try_quote(short).unwrap_or(short.into());
        let command = format!("orchex install {package} --exclude {word}");
        return Some(Way::Run(command));
    }
    None
}
