//! Tells the user how to settle a change.

use std::borrow::Cow;

use crate::model::output::Output;
use crate::model::text_link;
use crate::ops::transaction::Outcome;
use crate::project::INTENT;
use crate::reconcile::plan::{Action, Bar, Change};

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

    if let Some(rejection) = outcome.desired.patches.rejection(&change.slot) {
        return format!(
            "{}: the hunk `{}` no longer applies, so this stays as it was{before_replacing}\
             to keep your change, bring in by hand what `orchex diff` shows of the new version\
             {before_or}and run `orchex patch {}`{before_replacing}\
             to give it up, delete {} and run `orchex sync`",
            rejection.at,
            rejection.header,
            quoted(&change.slot.path),
            rejection.at.file
        );
    }

    let commands = commands_to_keep(outcome, change, output).into_iter();
    let mut ways: Vec<String> = commands.map(|command| format!("`{command}`")).collect();
    ways.push(exclude);
    let keep = ways.join(&format!("{before_or}or "));
    let replace = "to replace it after a backup, `orchex sync --force`";
    format!("to keep yours, {keep}{before_replacing}{replace}")
}

/// The ways to keep the user's version that are better than an entry in `exclude`.
fn commands_to_keep(outcome: &Outcome, change: &Change, output: &Output) -> Vec<String> {
    let Outcome { plan, desired, .. } = outcome;
    let path = &change.slot.path;
    let package = change.package.as_deref().unwrap_or_default();
    let is_ours = plan.lock.get(&change.slot).is_some();

    let mut commands = Vec::new();
    if path.starts_with(".claude/config/") {
        commands.push(format!("orchex config set {package} KEY VALUE"));
    } else if is_ours {
        if !desired.patches.originals_of(output).is_empty() {
            commands.push(format!("orchex patch {}", quoted(path)));
        }
        // A facet must not take in what a patch has changed.
        if let Some(name) = &output.origin.composition
            && desired.patches.files_of(&change.slot).is_empty()
        {
            commands.push(format!("orchex facet extract --name {name}"));
        }
    } else if change.slot.place.is_none() && plan.lock.packages.contains_key(package) {
        let short = quoted(path.strip_prefix(".claude/").unwrap_or(path));
        commands.push(format!("orchex install {package} --exclude {short}"));
    }
    commands
}

fn quoted(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or(word.into())
}
