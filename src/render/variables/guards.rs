//! Fills a package's guards, so that a pattern matches the value that was given.

use anyhow::Result;
use serde_json::Value;

use super::values::Filler;
use crate::base::diagnostic::Diagnostic;
use crate::base::{json, placeholder, yaml};
use crate::guard::own::Guard;

/// Special in a glob. `*` is left a wildcard, as it is in a command: it also matches itself, and a
/// guard must not fall silent for somebody who gives `gen/*`.
const GLOB_SIGNS: &str = "?[]{}\\";

pub fn fill(text: &str, file: &str, filler: &mut Filler) -> Result<String> {
    let parsed: Value = yaml::parse(&placeholder::mask(text), file)?;
    let stated = placeholder::unmask_value(&parsed);
    let mut filled = stated.clone();
    match filled.get_mut("guards") {
        Some(Value::Array(guards)) => {
            for guard in guards {
                fill_guard(guard, filler);
            }
        }
        Some(guard) => fill_guard(guard, filler),
        None => {}
    }
    if filled == stated {
        return Ok(text.into());
    }
    let comments = text.lines().take_while(|line| line.starts_with('#'));
    let header: String = comments.flat_map(|line| [line, "\n"]).collect();
    Ok(header + &yaml::to_string(&filled)?)
}

fn fill_guard(guard: &mut Value, filler: &mut Filler) {
    let stated = guard.clone();
    fill_value(guard, "", filler);

    // Without all its values it is only described, and never installed.
    let lacks = |name: &str| filler.declares(name) && filler.look_up(name).is_none();
    let spelt = stated.to_string();
    if *guard == stated || placeholder::all(&spelt).any(|it| lacks(it.name)) {
        return;
    }
    let Err(fault) = validate(guard) else {
        return;
    };
    let why = format!(
        "in guard `{}`, {}",
        json::plain(&stated["id"]),
        fault.message
    );
    let mut names: Vec<&str> = placeholder::all(&spelt).map(|it| it.name).collect();
    names.retain(|name| filler.declares(name));
    let is_quoted = |name: &&&str| {
        let value = filler.look_up(name).map(|it| it.value).unwrap_or_default();
        !value.is_empty() && fault.to_string().contains(&value)
    };
    if let Some(name) = names.iter().find(is_quoted).or(names.first()) {
        filler.refuse(name, &why);
    }
}

fn validate(guard: &Value) -> Result<(), Diagnostic> {
    let guard: Guard = yaml::parse(&yaml::to_string(guard)?, "")?;
    Ok(guard.validate()?)
}

/// `key` is the one that the value stands under.
fn fill_value(value: &mut Value, key: &str, filler: &mut Filler) {
    match value {
        Value::Object(map) => {
            for (key, value) in map {
                fill_value(value, key, filler);
            }
        }
        Value::Array(items) => {
            for item in items {
                fill_value(item, key, filler);
            }
        }
        Value::String(text) => {
            let filled = placeholder::replace(text, |found| spell(found.name, key, filler));
            *value = match filled.parse::<u32>() {
                Ok(seconds) if key == "timeout" => seconds.into(),
                _ => filled.into(),
            };
        }
        _ => {}
    }
}

fn spell(name: &str, key: &str, filler: &mut Filler) -> Option<String> {
    if !filler.declares(name) {
        return None;
    }
    let value = filler.take(name)?;
    let is_in_tool_name = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    match key {
        "path" | "tool" if value.trim().is_empty() => {
            filler.refuse(name, &format!("it is empty, and part of a guard's `{key}`"));
        }
        "tool" if !value.chars().all(is_in_tool_name) => {
            filler.refuse(name, "a guard's `tool` takes letters, digits, `_` and `-`");
        }
        "path" => return Some(value.chars().map(literal_in_glob).collect()),
        _ => {}
    }
    Some(value)
}

fn literal_in_glob(c: char) -> String {
    if GLOB_SIGNS.contains(c) {
        format!("[{c}]")
    } else {
        c.into()
    }
}
