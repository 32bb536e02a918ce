//! What a hook is called in `status`, in the log and in `disabled_hooks`: `PACKAGE/NAME`.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{spelling, text};
use crate::catalog::manifest::Hook;
use crate::catalog::package::Package;
use crate::project::intent::{Intent, package_of_hook};

/// How much of a line of shell makes its name.
const NAME_CHARS: usize = 60;
const HASH_CHARS: usize = 6;

pub fn of(package: &Package, hook: &Hook) -> String {
    let name = match hook.builtin.as_ref().or(hook.file.as_ref()) {
        Some(name) => name.clone(),
        None => name_of_command(package, hook),
    };
    format!("{}/{name}", package.name)
}

/// A hook that runs on several events is there for each.
pub fn all(packages: &[Package]) -> Vec<String> {
    let mut ids = Vec::new();
    for package in packages {
        ids.extend(hooks(package).map(|hook| of(package, hook)));
    }
    ids
}

fn hooks(package: &Package) -> impl Iterator<Item = &Hook> {
    let lists = package.manifest.hooks.values();
    lists.flat_map(|list| list.iter()).map(|hook| &hook.0)
}

/// Long lines that start alike end in a hash, so that each can be switched off alone.
fn name_of_command(package: &Package, hook: &Hook) -> String {
    let line = one_line(hook);
    let name = text::clip(&line, NAME_CHARS);
    let is_namesake = |other: String| other != line && text::clip(&other, NAME_CHARS) == name;
    if name == line || !hooks(package).map(one_line).any(is_namesake) {
        return name;
    }
    let hash = text::hash(line.as_bytes());
    format!("{name}{}", &hash[hash.len() - HASH_CHARS..])
}

fn one_line(hook: &Hook) -> String {
    text::one_line(hook.command.as_deref().unwrap_or_default())
}

/// The entries of `disabled_hooks` that stop nothing: mistyped, or renamed by an update.
pub(super) fn strays(intent: &Intent, packages: &[Package]) -> Vec<Diagnostic> {
    if intent.disabled_hooks.is_empty() {
        return Vec::new();
    }
    let known = all(packages);
    let stray = |id: &String| Diagnostic {
        code: Code::Ignored,
        message: format!("`disabled_hooks` names `{id}`, which is no installed hook"),
        ..unknown(id, &known).at(intent.location(&["disabled_hooks"]))
    };
    let listed = intent.disabled_hooks.iter();
    listed.filter(|id| !known.contains(id)).map(stray).collect()
}

/// Suggests a hook of the same package, where that has any.
pub fn unknown(id: &str, known: &[String]) -> Diagnostic {
    let prefix = format!("{}/", package_of_hook(id));
    let siblings: Vec<&str> = known
        .iter()
        .filter_map(|other| other.strip_prefix(&prefix))
        .collect();
    match id.strip_prefix(&prefix) {
        // The package's name is left out, or it would make all its hooks look alike.
        Some(name) if !siblings.is_empty() => {
            let near = spelling::nearest(name, &siblings);
            let offered = near.map_or_else(|| siblings.clone(), |near| vec![*near]);
            let mut ids: Vec<String> = offered.iter().map(|it| format!("`{prefix}{it}`")).collect();
            ids.sort();
            ids.dedup();
            Diagnostic::new(Code::Unknown, format!("unknown hook `{id}`")).help(format!(
                "did you mean {}?",
                text::clip(&ids.join(" or "), 600)
            ))
        }
        _ => Diagnostic::unknown("hook", id, known),
    }
}
