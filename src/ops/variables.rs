//! Records the values of variables in the intent, asks for missing ones, and reports idle ones.

use anyhow::{Result, bail};

use super::consent::{self, Prompt};
use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::RelPath;
use crate::base::{placeholder, spelling, text};
use crate::render::variables::{Missing, Usage, check_value};

/// A value for the root, or for the scope in `folder`.
pub(super) struct Assignment {
    folder: Option<String>,
    name: String,
    value: String,
}

impl Assignment {
    pub fn record(&self, workspace: &mut Workspace) {
        let intent = &mut workspace.intent;
        let values = match &self.folder {
            Some(folder) => &mut intent.scopes.entry(folder.clone()).or_default().vars,
            None => &mut intent.vars,
        };
        // A number that was written without quotes stays so.
        if values.get(&self.name).map(ToString::to_string).as_ref() != Some(&self.value) {
            values.insert(self.name.clone(), self.value.clone().into());
        }
    }
}

/// Each assignment is `NAME=VALUE`, for the root or for one scope.
pub fn set(
    workspace: &mut Workspace,
    scope: Option<&RelPath>,
    assignments: &[String],
) -> Result<()> {
    for given in assignments {
        let parts = given.split_once('=');
        let Some((name, value)) = parts.filter(|(name, _)| placeholder::is_name(name)) else {
            let message = format!("`--var {}` is not NAME=VALUE", given.escape_debug());
            let help = "write it like `--var test_command='make test'`; \
                        a name has letters, digits, `_` and `-`";
            bail!(Diagnostic::new(Code::Usage, message).help(help));
        };
        check_value(name, value)?;
        let assignment = Assignment {
            folder: scope.map(ToString::to_string),
            name: name.into(),
            value: value.into(),
        };
        assignment.record(workspace);
    }
    Ok(())
}

/// Asks for each missing value. Fails if there is nobody to ask, or one is not given.
pub(super) fn ask(
    workspace: &Workspace,
    missing: &[Missing],
    prompt: Option<&dyn Prompt>,
) -> Result<Vec<Assignment>> {
    let Some(prompt) = prompt.filter(|it| it.is_interactive()) else {
        bail!(error_for(missing));
    };
    let _turn = consent::turn_to_ask();
    let mut answers = Vec::new();
    for one in missing {
        let root = workspace.project.root.display();
        let Some(value) = prompt.ask_value(&format!("{root} needs {}", describe(one)))? else {
            bail!(error_for(missing));
        };
        check_value(&one.name, &value)?;
        answers.push(Assignment {
            folder: one.folder.clone(),
            name: one.name.clone(),
            value,
        });
    }
    Ok(answers)
}

fn describe(missing: &Missing) -> String {
    let mut text = format!("`{}` for package {}", missing.name, missing.package);
    if let Some(folder) = &missing.folder {
        text = format!("{text} in {folder}");
    }
    match missing.description.trim() {
        "" => text,
        description => format!("{text} ({description})"),
    }
}

pub fn error_for(missing: &[Missing]) -> Diagnostic {
    let mut flags = Vec::new();
    for group in missing.chunk_by(|one, next| one.folder == next.folder) {
        let each = group.iter().map(|it| format!("--var {}=VALUE", it.name));
        let mut words: Vec<String> = each.collect();
        if let Some(folder) = &group[0].folder {
            let folder = shlex::try_quote(folder).unwrap_or(folder.into());
            words.push(format!("--in {folder}"));
        }
        flags.push(format!("`{}`", words.join(" ")));
    }
    let mut help = format!(
        "add {} to the command that installs, syncs or exports",
        flags.join(" and ")
    );
    if flags.len() > 1 {
        help += ". One command takes one `--in`: leave it out to give every folder one value, \
                 or write the values under `vars` of each scope in .claude/orchestra.json";
    }

    let names: Vec<String> = missing.iter().map(describe).collect();
    let count = text::count(missing.len(), "required variable");
    let message = format!("no value for {count}: {}", names.join(", "));
    Diagnostic::new(Code::Missing, message).help(help)
}

/// A mistyped name would leave the default in force, in silence.
pub(super) fn warn_of_idle(workspace: &Workspace, usage: &Usage) {
    let intent = &workspace.intent;
    let scopes = intent.scopes.iter();
    let scopes = scopes.map(|(folder, scope)| (Some(folder), &scope.vars));
    for (folder, values) in scopes.chain([(None, &intent.vars)]) {
        // The root's values hold in every scope.
        let known = usage.known.iter();
        let known = known.filter(|(place, _)| folder.is_none() || place.as_ref() == folder);
        let known: Vec<&String> = known.map(|(_, name)| name).collect();
        for name in values.keys().filter(|name| !known.contains(name)) {
            let (path, place) = match folder {
                Some(folder) => (vec!["scopes", folder, "vars", name], folder.as_str()),
                None => (vec!["vars", name], "this project"),
            };
            let message = format!(
                "no package in {place} declares the variable `{name}`, and no facet uses it"
            );
            let help = match spelling::nearest(name, &known) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "remove it, or correct the name".into(),
            };
            let warning = Diagnostic::new(Code::Ignored, message).help(help);
            workspace.reader.warn(warning.at(intent.location(&path)));
        }
    }
}
