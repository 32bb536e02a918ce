//! Refuses two claims on one file or entry.

use anyhow::{Result, bail};
use foldhash::{HashMap, HashMapExt, HashSet};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::model::output::Output;
use crate::project::INTENT;

/// Files also collide where their names differ only in case, or one is needed as a folder.
pub fn refuse(outputs: &[Output]) -> Result<()> {
    let mut claims: HashMap<String, &Output> = HashMap::with_capacity(outputs.len());
    for output in outputs {
        let key = match output.slot.place {
            Some(_) => output.slot.to_string(),
            None => output.slot.path.to_lowercase(),
        };
        if let Some(first) = claims.insert(key, output)
            && !can_share(first, output)
        {
            bail!(clash(first, output));
        }
    }
    let mut seen = HashSet::default();
    for output in outputs {
        let folders = output.slot.path.ancestors().skip(1);
        let mut new = folders.take_while(|folder| seen.insert(*folder));
        if let Some(first) = new.find_map(|folder| claims.get(&folder.to_lowercase())) {
            bail!(clash(first, output));
        }
    }
    Ok(())
}

/// Any two packages may want the same entry. A file may repeat only within one package.
fn can_share(first: &Output, second: &Output) -> bool {
    let is_one_owner = first.origin.package == second.origin.package && first.slot == second.slot;
    (is_one_owner || second.slot.place.is_some()) && first.content == second.content
}

fn clash(first: &Output, second: &Output) -> Diagnostic {
    // A skill goes as a whole.
    let is_skill = |folder: &&str| {
        let parent = folder.rsplit_once('/');
        parent.is_some_and(|(parent, _)| parent.ends_with(".claude/skills"))
    };
    let mut pattern = match second.slot.path.ancestors().find(is_skill) {
        Some(skill) => skill.to_owned(),
        None => second.slot.to_string(),
    };
    if let Some(package) = &second.origin.package {
        pattern = format!("{package}:{pattern}");
    }
    let message = format!(
        "{} wants {}, and {} wants {}",
        first.origin.describe(),
        first.slot,
        second.origin.describe(),
        second.slot
    );
    Diagnostic::new(Code::Conflict, message).help(format!(
        "rename one, or choose the first by adding \"{pattern}\" to `exclude` in {INTENT}"
    ))
}
