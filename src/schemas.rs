//! Generates `docs/schemas/` from the types that read those files.
//!
//! After a change to one of them, run `ORCHEX_UPDATE_SCHEMAS=1 cargo test schemas`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fs};

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use crate::audit::Requirements;
use crate::base::lenient::{List, Short};
use crate::catalog::composition::{self, Recipe};
use crate::catalog::manifest::{self, Manifest};
use crate::catalog::presets::Preset;
use crate::clients::ClientId;
use crate::clients::claude::PERMISSION_KEYS;
use crate::guard::own::GuardsFile;
use crate::model::ids::PackageId;
use crate::model::item::Kind;
use crate::project::intent::{self, Intent};

impl<T: JsonSchema> JsonSchema for List<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}List", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let one = generator.subschema_for::<T>();
        json_schema!({ "anyOf": [{ "type": ["array", "null"], "items": one }, one] })
    }
}

impl<T: JsonSchema> JsonSchema for Short<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Short{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<T>()] })
    }
}

impl JsonSchema for PackageId {
    fn schema_name() -> Cow<'static, str> {
        "PackageId".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}

impl JsonSchema for ClientId {
    fn schema_name() -> Cow<'static, str> {
        "Client".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        // A test build has one more client than a release.
        let names: Vec<&str> = Self::all()
            .map(Self::name)
            .filter(|name| *name != "example")
            .collect();
        json_schema!({ "enum": names })
    }
}

impl JsonSchema for Kind {
    fn schema_name() -> Cow<'static, str> {
        "Kind".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "enum": Self::ALL.map(Self::noun) })
    }
}

// The next three are Claude Code's formats. A manifest passes them on as plain JSON.

#[derive(Default, JsonSchema)]
#[schemars(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Permissions {
    /// Rules for calls that need no approval.
    allow: List<String>,
    /// Rules for calls that the user decides.
    ask: List<String>,
    /// Rules for calls that are refused.
    deny: List<String>,
    /// More folders that the agent may work in.
    additional_directories: List<String>,
    /// The permission mode that a session starts in.
    default_mode: String,
    /// `disable` forbids bypassing permissions.
    disable_bypass_permissions_mode: String,
    /// `disable` forbids auto mode.
    disable_auto_mode: String,
}

pub type HookGroups = BTreeMap<String, List<HookGroup>>;

#[derive(JsonSchema)]
#[allow(dead_code)]
pub struct HookGroup {
    /// As in settings.json.
    #[schemars(default)]
    matcher: String,
    /// The handlers, as in settings.json.
    hooks: Vec<HookHandler>,
    /// The group is left out of a project that runs this command line on this event already.
    #[schemars(default)]
    unless_present: String,
}

#[derive(JsonSchema)]
#[allow(dead_code)]
struct HookHandler {
    /// Such as `command`.
    r#type: String,
    /// Seconds.
    #[schemars(default)]
    timeout: f64,
}

/// The alternatives of a `oneOf` or an `anyOf`, each of which asks for one of these keys.
pub fn each_required(keys: &[&str]) -> Value {
    keys.iter()
        .map(|key| json!({ "required": [key] }))
        .collect()
}

fn generate<T: JsonSchema>(title: &str) -> Value {
    let generator = SchemaSettings::draft2020_12()
        .with_transform(RecursiveTransform(tidy))
        .into_generator();
    let mut schema = generator.into_root_schema_for::<T>().to_value();
    schema["title"] = title.into();
    if let Some(keys) = schema.get_mut("properties") {
        keys["$schema"] = json!({
            "description": "This schema's address, for editors.",
            "type": "string",
        });
    }
    schema
}

/// Drops what says more about Rust than about the file, and joins a comment's wrapped lines.
fn tidy(schema: &mut Schema) {
    schema.remove("default");
    schema.remove("format");
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

fn manifest_schema() -> Value {
    let mut schema = generate::<Manifest>("orchex package manifest");
    for key in ["files", "context_files"] {
        schema["properties"][key] = json!({
            "description": "From the Python tool; accepted, with no effect.",
            "deprecated": true,
        });
    }
    schema
}

fn presets_schema() -> Value {
    let mut schema = generate::<BTreeMap<String, Preset>>("orchex presets");
    schema["description"] =
        "`presets.json`, at a catalog's root or in its `packages/`: the presets by name.".into();
    schema
}

fn composition_schema() -> Value {
    let mut schema = generate::<Recipe>("orchex composition");
    // Schemars does not see a serde alias.
    let mut alias = schema["properties"]["type"].clone();
    alias["description"] = "Another spelling of `type`.".into();
    schema["properties"]["target"] = alias;
    schema["not"] = json!({ "required": ["type", "target"] });
    schema
}

fn intent_schema() -> Value {
    generate::<Intent>("orchex project intent")
}

#[test]
fn the_published_schemas_are_those_of_the_types() {
    let schemas = [
        ("manifest", manifest_schema()),
        ("presets", presets_schema()),
        ("composition", composition_schema()),
        ("orchestra", intent_schema()),
        ("guards", generate::<GuardsFile>("orchex guards")),
        (
            "audit",
            generate::<Requirements>("orchex audit requirements"),
        ),
    ];
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/schemas");
    for (name, schema) in schemas {
        let path = folder.join(format!("{name}.schema.json"));
        if env::var_os("ORCHEX_UPDATE_SCHEMAS").is_some_and(|value| value == "1") {
            fs::write(&path, format!("{schema:#}\n")).unwrap();
        }
        let published: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        assert!(
            published == schema,
            "the {name} schema is stale; run this test with ORCHEX_UPDATE_SCHEMAS=1"
        );
    }
}

#[test]
fn the_keys_that_warnings_suggest_are_those_of_the_types() {
    let cases: [(Value, &[&str]); 5] = [
        (manifest_schema(), &manifest::KEYS),
        (generate::<manifest::Hook>(""), &manifest::HOOK_KEYS),
        (generate::<Permissions>(""), &PERMISSION_KEYS),
        (generate::<Recipe>(""), &composition::KEYS),
        (intent_schema(), &intent::KEYS),
    ];
    for (schema, known) in cases {
        let keys = schema["properties"].as_object().unwrap().keys();
        let keys: BTreeSet<&str> = keys
            .map(String::as_str)
            .filter(|key| *key != "$schema")
            .collect();
        assert_eq!(keys, known.iter().copied().collect());
    }
}
