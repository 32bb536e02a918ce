//! Finds overrides that look mistyped, and so would do nothing.

use std::mem::discriminant;

use serde_json::Value;

use super::{Config, Layer};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{json, spelling, text};

/// A key of an override that the package's defaults do not have.
struct UnknownKey {
    /// The keys that lead to it, and the key itself.
    path: Vec<String>,
    /// Whether it is spelt much like a key that the package has.
    is_near_miss: bool,
    /// It stands among named lists or records, to which a project may add its own.
    may_be_new_name: bool,
    warning: Diagnostic,
}

impl Config {
    /// Keys that the package does not have, and values of another kind than their default.
    pub fn suspect_overrides(&self) -> Vec<Diagnostic> {
        let defaults = self.defaults();
        let mut suspects = Vec::new();
        for file in self.overrides() {
            if !self.layers.iter().any(|it| it.layer == Layer::Package) {
                let message = "this matches nothing, since the package has no config";
                let warning = Diagnostic::new(Code::Ignored, message).help("remove it");
                suspects.push(warning.at(file.location(&[])));
            }
            for key in find_unknown(&defaults, &file.value, &[]) {
                if key.is_near_miss || !key.may_be_new_name {
                    suspects.push(key.warning.at(file.location(&key.path)));
                }
            }
            for (keys, leaf) in json::leaves(&file.value) {
                if let Some(warning) = wrong_kind(&defaults, &keys, leaf) {
                    suspects.push(warning.at(file.location(&keys)));
                }
            }
        }
        suspects
    }

    /// A warning, with no location, for each key of an override that the defaults do not have.
    pub fn unknown_keys(defaults: &Value, over: &Value) -> Vec<Diagnostic> {
        let found = find_unknown(defaults, over, &[]);
        found.into_iter().map(|key| key.warning).collect()
    }
}

fn find_unknown(defaults: &Value, over: &Value, parents: &[String]) -> Vec<UnknownKey> {
    let (Value::Object(known), Value::Object(given)) = (defaults, over) else {
        return Vec::new();
    };
    if known.is_empty() {
        return Vec::new();
    }

    // A map of records, such as `agents`, takes new names, and its records have optional keys.
    let takes_names =
        !parents.is_empty() && known.len() > 1 && known.values().all(Value::is_object);
    let is_collection = |value: &Value| value.is_object() || value.is_array();
    let may_be_new_name = !parents.is_empty() && known.values().all(is_collection);
    let mut found = Vec::new();
    for (key, value) in given {
        let path = [parents, std::slice::from_ref(key)].concat();
        if let Some(inner) = known.get(key) {
            let below = find_unknown(inner, value, &path).into_iter();
            found.extend(below.filter(|key| key.is_near_miss || !takes_names));
            continue;
        }

        // The level of a package's guard, PACKAGE/ID. Rendering knows which there are.
        if parents == ["rules"] && key.contains('/') {
            continue;
        }

        let is_typo = |name: &String| strsim::damerau_levenshtein(name, key) <= 2;
        if !takes_names || known.keys().any(is_typo) {
            found.push(UnknownKey {
                path,
                may_be_new_name,
                is_near_miss: spelling::nearest(key, known.keys()).is_some(),
                warning: Diagnostic::unknown("config key", key, known.keys()),
            });
        }
    }
    found
}

fn wrong_kind(defaults: &Value, keys: &[String], given: &Value) -> Option<Diagnostic> {
    let default = json::at(defaults, keys)?;
    let fits = default.is_null()
        || given.is_null()
        || (default.is_array() && given.is_string())
        || discriminant(default) == discriminant(given);
    if fits {
        return None;
    }

    let given = text::clip(&given.to_string(), 60);
    let default = text::clip(&default.to_string(), 60);
    let message = format!("`{}` is {given}", keys.join("."));
    let help = format!("give it a value of the same kind as its default, {default}");
    Some(Diagnostic::new(Code::Invalid, message).help(help))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::{LayerFile, parse};
    use super::*;

    #[test]
    fn a_suspect_override_is_reported_on_its_own_line() {
        let defaults =
            json!({ "limit": 3, "tags": [], "agents": { "a": { "tool": "x" }, "b": {} } });
        let cases = [
            ("# limt\nlimt: 4\n", Some(2)),
            ("tags: one\nlimit: many\n", Some(2)),
            ("agents:\n  a:\n    tol: y\n", Some(3)),
            ("agents:\n  reviewer:\n    tool: y\n", None),
            ("limit:\nzzz: 1\n", Some(2)),
        ];
        for (text, line) in cases {
            let file = "a.local.yaml";
            let value = parse(text, file).unwrap().into();
            let config = Config {
                layers: vec![
                    LayerFile::new(Layer::Package, "a.yaml".into(), defaults.clone(), "".into()),
                    LayerFile::new(Layer::Local, file.into(), value, text.into()),
                ],
                files: Vec::new(),
            };
            let first = config.suspect_overrides().into_iter().next();
            assert_eq!(first.and_then(|it| it.at?.line), line, "{text}");
        }
    }
}
