//! The command lines that the report offers for pasting.

use std::collections::HashMap;
use std::path::Path;

use crate::guard::{own, shell};
use crate::log::inventory::{Category, Usable};
use crate::project::lock::{Lock, Record};

/// These only trim the output of the command before them.
const FILTERS: [&str; 10] = [
    "head", "tail", "grep", "tee", "cat", "sort", "wc", "sed", "awk", "jq",
];

/// Knows how to remove each thing.
pub struct Removals<'a> {
    by_address: HashMap<String, &'a Record>,
}

impl<'a> Removals<'a> {
    pub fn new(lock: &'a Lock) -> Self {
        let mut by_address = HashMap::new();
        for slot in lock.slots() {
            let Some(record) = lock.get(&slot) else {
                continue;
            };
            // A skill's address is its folder.
            let address = match slot.path.strip_suffix("/SKILL.md") {
                Some(folder) => folder.to_owned(),
                None => slot.to_string(),
            };
            by_address.entry(address).or_insert(record);
        }

        Self { by_address }
    }

    pub fn of(&self, thing: &Usable) -> String {
        let Some(address) = &thing.address else {
            return format!("orchex disable {}", quoted(&thing.name));
        };
        let record = self.by_address.get(address);
        let address = quoted(address);
        match record.map(|record| record.package.as_deref()) {
            Some(Some(package)) => {
                format!("orchex install {} --exclude {address}", quoted(package))
            }
            Some(None) => format!("delete the composition that `orchex why {address}` names"),
            None if thing.category == Category::Mcp => {
                format!("claude mcp remove --scope project {}", quoted(&thing.name))
            }
            None => format!("rm -r {address}"),
        }
    }
}

/// A guard matches one simple command, so this takes the last of the line that is no filter.
pub fn add_guard(line: &str) -> String {
    let commands = shell::parse(line, Path::new("/")).unwrap_or_default();
    let main = commands
        .iter()
        .rfind(|command| !FILTERS.contains(&command.program()))
        .or(commands.first());
    let words = main.map_or_else(|| line.into(), |command| command.words.join(" "));

    let id = own::suggest_id("no", &words, 3);
    let pattern = words.replace("[masked]", "*").replace('…', "*");
    format!(
        "orchex guard add {id} --deny --command {}",
        quoted(&pattern)
    )
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into()
}
