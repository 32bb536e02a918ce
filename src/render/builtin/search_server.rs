//! The MCP server of `cocoindex`, which its config defines.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::base::json;
use crate::clients::ClientId;
use crate::model::item::McpServer;

pub const PACKAGE: &str = "cocoindex";

pub fn of(config: &Value) -> Result<BTreeMap<String, McpServer>> {
    if config["enabled"] == false {
        return Ok(BTreeMap::new());
    }
    let fields = json!({ "command": config["command"], "args": config["args"] });
    let definition = serde_json::from_value(fields).context("cannot use `config.cocoindex`")?;
    let off_for = ClientId::all()
        .map(ClientId::name)
        .filter(|client| config["targets"][client]["enabled"] == false)
        .map(str::to_owned)
        .collect();
    let name = json::plain(&config["server_name"]);
    Ok([(
        name,
        McpServer {
            definition,
            off_for,
        },
    )]
    .into())
}
