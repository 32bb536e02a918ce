//! Reads and changes single entries of the files that orchex shares with the user.

#[cfg(test)]
mod mutations;
#[cfg(test)]
mod round_trip;

use anyhow::{Result, bail};
use serde_json::Value;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::edit::json::{self, Address};
use crate::base::edit::{block, toml};
use crate::base::path::RelPath;
use crate::clients;
use crate::model::place::{self, Found, Place};
use crate::project::tool_files;

/// The key in `Found` for the white space of a file that held nothing else.
const BLANK_FILE: &str = "file";

/// The file as a value, in which `Place::find` can look.
pub fn read(file: &RelPath, text: &str) -> Result<Value> {
    match &*file.extension() {
        _ if tool_files::is_dprint(file) => json::read_with_trailing_commas(file, text),
        "json" if clients::allows_comments(file) => json::read_with_comments(file, text),
        "json" => json::read(file, text),
        "toml" => toml::read(file, text),
        _ => block::read(file, text),
    }
}

/// Sets or removes one entry. `None` for the text, in or out, is a file that does not exist.
pub fn set(
    file: &RelPath,
    mut text: Option<&str>,
    place: &Place,
    value: Option<&Value>,
    found: &mut Found,
) -> Result<Option<String>> {
    // A file that held nothing is edited as a new one, and comes back as it was.
    if let Some(blank) = text.take_if(|text| text.trim().is_empty()) {
        found.insert(BLANK_FILE.into(), blank.into());
    }

    let source = text.unwrap_or_default();
    let edited = match (&*file.extension(), place) {
        ("json" | "jsonc", _) => set_json(file, text, place, value, found)?,
        ("toml", Place::Key(keys)) => toml::set(file, source, keys, value)?,
        _ => block::set(file, source, value.and_then(Value::as_str), found)?,
    };
    Ok(edited.or_else(|| found.remove(BLANK_FILE)))
}

fn set_json(
    file: &str,
    text: Option<&str>,
    place: &Place,
    value: Option<&Value>,
    found: &mut Found,
) -> Result<Option<String>> {
    let address = match place {
        Place::Key(keys) => Address { keys, item: None },
        Place::Item(keys, id) => Address {
            keys,
            item: Some(&|item| place::is_item(item, id)),
        },
        Place::Block => {
            let message = format!("{file} is JSON and cannot hold a marked block");
            bail!(Diagnostic::new(Code::Invalid, message));
        }
    };

    if let (Some(text), Some(call)) = (text, place.call()) {
        let text = leave_shared_groups(file, text, address, call)?;
        return json::set_at(file, Some(&text), address, value, found);
    }
    json::set_at(file, text, address, value, found)
}

/// Once the user has added a handler to our hook group, the group and its matcher are theirs. So
/// our handler is taken out of it, and gets a new group if it is still wanted.
fn leave_shared_groups(file: &str, text: &str, group: Address, call: &str) -> Result<String> {
    let is_ours = |handler: &Value| place::makes_call(handler, call);
    let mut text = text.to_owned();
    while let Some(edited) =
        json::remove_from_mixed_list(file, &text, group, place::HANDLERS, is_ours)?
    {
        text = edited;
    }
    Ok(text)
}
