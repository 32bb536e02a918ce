//! Which folders can be scopes, and their one spelling in the intent.

use anyhow::{Result, bail};

use super::intent::Intent;
use super::{INTENT, Project};
use crate::base::diagnostic::{At, Code, Diagnostic};
use crate::base::disk::Reader;
use crate::base::path::RelPath;
use crate::clients;

/// The folder that a scope's name stands for; `None` for the root. It does not look at the disk.
pub fn parse(given: &str) -> Result<Option<RelPath>> {
    let mut parts = given.split(['/', '\\']);
    if given.starts_with('.') && parts.all(|part| matches!(part, "" | ".")) {
        return Ok(None);
    }
    let help = "name a folder inside the project by its path from the root, such as `apps/web`";
    let Ok(folder) = RelPath::new(given) else {
        bail!(refusal(given, "it is not a path inside the project").help(help));
    };
    if let Some(part) = clients::reserved_part(&folder) {
        bail!(refusal(given, &format!("`{part}` is a tool's own folder")).help(help));
    }
    Ok(Some(folder))
}

fn refusal(folder: &str, reason: &str) -> Diagnostic {
    let folder = folder.replace(char::is_control, "?");
    Diagnostic::new(
        Code::Invalid,
        format!("`{folder}` cannot be a scope: {reason}"),
    )
}

impl Project {
    /// Refuses a folder from which the clients, or orchex's hooks, would not find this project.
    pub fn check_scope(&self, folder: &RelPath, reader: &Reader) -> Result<()> {
        if self.is_user_tier() {
            bail!(refusal(folder, "the user tier has none").help("install it in a project"));
        }
        // A folder's own stamp changes with each file in it, so the stat cache is not shown it.
        if let Some(link) = folder.ancestors().find(|it| self.path(it).is_symlink()) {
            let reason = format!("`{link}` is a link");
            bail!(refusal(folder, &reason).help("name the real folder, inside the project"));
        }
        if self.path(folder).join(".claude").is_symlink() {
            let refused = refusal(folder, "its `.claude` is a link");
            bail!(refused.help("remove the link; the scope gets a folder of its own"));
        }
        if !self.path(folder).is_dir() {
            let mut fault = refusal(folder, "the project has no such folder");
            fault.code = Code::Missing;
            let help = if self.path(folder).exists() {
                "name a folder, not a file"
            } else {
                "create the folder, or correct its name"
            };
            bail!(fault.help(help));
        }
        for above in folder.ancestors() {
            for (sign, what) in [(INTENT, "project"), (".git", "git repository")] {
                if reader.stat(&self.path(above).join(sign))?.is_some() {
                    let reason = format!("`{above}` is a {what} of its own");
                    let help = format!("install there, with `--project {above}`");
                    bail!(refusal(folder, &reason).help(help));
                }
            }
        }
        Ok(())
    }
}

impl Intent {
    /// Gives each scope its plain name. Two spellings of a folder are one scope, and `.` is the
    /// root.
    pub(super) fn normalize_scopes(&mut self) -> Result<()> {
        for (name, scope) in std::mem::take(&mut self.scopes) {
            let (listed, vars) = match parse(&name).at(|| self.location(&["scopes", &name]))? {
                Some(folder) => {
                    let known = self.scopes.entry(folder.to_string()).or_default();
                    (&mut known.installed_packages, &mut known.vars)
                }
                None => (&mut self.installed_packages, &mut self.vars),
            };
            listed.0.extend(scope.installed_packages.0);
            vars.extend(scope.vars);
        }
        Ok(())
    }
}
