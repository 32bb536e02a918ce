//! The inventory as a bill of materials in `CycloneDX` 1.6.
//!
//! It has no time and no serial number, so the same project gives the same bytes.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::{Value, json};

use super::inventory::{Entry, Inventory, Origin, Source, SourceKind};

const PROJECT: &str = "project";

#[derive(Default)]
struct Bill {
    components: Vec<Value>,
    /// By reference, the references of what it brings.
    dependencies: BTreeMap<String, Vec<String>>,
    /// The last number that each repeated name was given.
    numbers: BTreeMap<String, usize>,
}

pub fn bill(project: &str, inventory: &Inventory) -> Value {
    let mut bill = Bill::default();
    bill.dependencies.insert(PROJECT.into(), Vec::new());
    for source in &inventory.sources {
        bill.add_source(source);
    }
    for package in &inventory.packages {
        let facts = [("enabled", Some(package.enabled.to_string()))];
        let origin = Origin {
            source: Some(package.source.clone()),
            ..Origin::default()
        };
        let component = bill.add("package", "library", &package.name, &origin, &facts);
        if let Some(version) = &package.version {
            component["version"] = crate::base::text::clip(version, 1000).into();
        }
    }
    bill.add_entries("plugin", "library", &inventory.plugins);
    bill.add_entries("hook", "application", &inventory.hooks);
    bill.add_entries("mcp-server", "application", &inventory.mcp_servers);
    bill.add_entries("script", "file", &inventory.scripts);
    bill.add_entries("grant", "data", &inventory.grants);
    for guard in &inventory.guards {
        let mut facts = vec![
            ("level", Some(guard.level.to_owned())),
            ("fires", Some(guard.fires.to_string())),
        ];
        facts.extend(guard.runs.iter().map(|run| ("runs", Some(run.clone()))));
        bill.add("guard", "data", &guard.id, &guard.origin, &facts);
    }

    let dependencies = bill.dependencies.iter();
    let dependencies = dependencies.map(|(from, to)| json!({ "ref": from, "dependsOn": to }));
    let tool =
        json!({ "type": "application", "name": "orchex", "version": env!("CARGO_PKG_VERSION") });
    json!({
        "$schema": "http://cyclonedx.org/schema/bom-1.6.schema.json",
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": {
            "tools": { "components": [tool] },
            "component": { "type": "application", "bom-ref": PROJECT, "name": project },
        },
        "components": bill.components,
        "dependencies": dependencies.collect::<Vec<_>>(),
    })
}

impl Bill {
    fn add_source(&mut self, source: &Source) {
        let facts = [
            ("url", source.url.clone()),
            ("ref", source.reference.clone()),
            ("path", source.path.clone()),
            ("commit", source.commit.clone()),
        ];
        let kind = match source.kind {
            SourceKind::Marketplace => "marketplace",
            _ => "source",
        };
        let component = self.add(kind, "library", &source.name, &source.origin, &facts);
        if let Some(commit) = &source.commit {
            component["version"] = crate::base::text::clip(commit, 1000).into();
        }
        if let Some(url) = source.url.as_deref().and_then(as_uri) {
            component["externalReferences"] = json!([{ "type": "vcs", "url": url }]);
        }
    }

    fn add_entries(&mut self, kind: &str, class: &str, entries: &[Entry]) {
        for entry in entries {
            let facts = [("hash", entry.hash.clone())];
            let component = self.add(kind, class, &entry.name, &entry.origin, &facts);
            if !entry.detail.is_empty() {
                component["description"] = entry.detail.as_str().into();
            }
        }
    }

    /// `class` is the standard's type of component, and `kind` is ours.
    fn add(
        &mut self,
        kind: &str,
        class: &str,
        name: &str,
        origin: &Origin,
        facts: &[(&str, Option<String>)],
    ) -> &mut Value {
        let mut reference = format!("{kind}:{name}");
        let number = self.numbers.entry(reference.clone()).or_insert(1);
        while self.dependencies.contains_key(&reference) {
            *number += 1;
            reference = format!("{kind}:{name}#{number}");
        }
        let parents = [("package", &origin.package), ("source", &origin.source)];
        let parent = parents
            .into_iter()
            .filter_map(|(kind, name)| Some(format!("{kind}:{}", name.as_ref()?)))
            .find(|parent| self.dependencies.contains_key(parent));
        let siblings = self.dependencies.entry(parent.unwrap_or(PROJECT.into()));
        siblings.or_default().push(reference.clone());
        self.dependencies.insert(reference.clone(), Vec::new());

        let common = [
            ("kind", Some(kind.to_owned())),
            ("file", origin.file.clone()),
            ("package", origin.package.clone()),
            ("source", origin.source.clone()),
        ];
        let properties = common.iter().chain(facts).filter_map(|(name, value)| {
            Some(json!({ "name": format!("orchex:{name}"), "value": value.as_ref()? }))
        });
        let index = self.components.len();
        self.components.push(json!({
            "type": class,
            "bom-ref": reference,
            "name": name,
            "properties": properties.collect::<Vec<_>>(),
        }));
        &mut self.components[index]
    }
}

/// `None` for a folder. SSH's `host:path` is no URI, and neither is a text with a space.
fn as_uri(address: &str) -> Option<String> {
    let url = match address.split_once(':')? {
        (_, rest) if rest.starts_with("//") => address.to_owned(),
        (host, _) if host.len() < 2 || host.contains(['/', '\\']) => return None,
        (host, path) => format!("ssh://{host}/{}", path.trim_start_matches('/')),
    };
    let mut uri = String::new();
    for (index, byte) in url.bytes().enumerate() {
        let digits = url.as_bytes().get(index + 1..index + 3);
        let is_escape =
            byte == b'%' && digits.is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit));
        if is_escape || byte.is_ascii_alphanumeric() || b"-._~:/@!$&'()*+,;=".contains(&byte) {
            uri.push(byte.into());
        } else {
            _ = write!(uri, "%{byte:02X}");
        }
    }
    Some(uri)
}
