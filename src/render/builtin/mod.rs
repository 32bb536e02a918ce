//! What the config of a built-in package adds to the items.  The rest of `render` names none.

mod access;
mod models;
mod search_server;

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use crate::catalog::package::Package;
use crate::model::item::{McpServer, Scope};
use crate::resolve::Resolved;
use crate::source::BUILTIN;
use crate::{guard, routing};
pub use models::Models;

fn is_builtin(package: &Package, name: &str) -> bool {
    package.source.name == BUILTIN && package.name == name
}

/// The settings that a package's config stands for, in the form of a manifest's.
pub fn settings(package: &Package, resolved: &Resolved, scope: &Scope) -> Result<Option<Value>> {
    if !is_builtin(package, guard::PACKAGE) {
        return Ok(None);
    }
    let config = resolved.committed_config(package)?.merged();
    access::compile(&config, scope, !resolved.intent.scopes.is_empty()).map(Some)
}

/// A package's servers by name: as its manifest has them, unless its config decides.
pub fn servers(package: &Package, resolved: &Resolved) -> Result<BTreeMap<String, McpServer>> {
    if is_builtin(package, search_server::PACKAGE) {
        return search_server::of(&resolved.committed_config(package)?.merged());
    }
    let stated = package.manifest.mcp_servers.iter();
    Ok(stated
        .map(|(name, server)| {
            (
                name.clone(),
                McpServer {
                    definition: server.clone(),
                    off_for: Vec::new(),
                },
            )
        })
        .collect())
}

/// Whether the project's config for this package has an effect even while it is not installed.
pub fn always_reads_config_of(package: &str) -> bool {
    package == routing::PACKAGE
}
