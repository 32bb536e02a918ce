//! The items that run: hooks and MCP servers.

use anyhow::{Result, bail};

use super::builtin;
use super::copy::origin_in;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::catalog::package::Package;
use crate::hooks::handler::{Action, Handler};
use crate::model::item::{Body, Hook, Item, Scope};
use crate::resolve::Resolved;

pub fn hooks(resolved: &Resolved, scope: &Scope) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for package in resolved.enabled() {
        for handler in Handler::of([package], None) {
            let handler = handler?;
            if resolved.intent.is_hook_disabled(&handler.id) {
                continue;
            }
            if let Action::Script(path) = &handler.action
                && resolved.reader.stat(path)?.is_none()
            {
                let message = format!(
                    "hook {} cannot run: {} does not exist",
                    handler.id,
                    path.display()
                );
                resolved.reader.warn(Diagnostic::new(Code::Off, message));
            }
            items.push(Item {
                name: format!("{} on {}", handler.id, handler.event),
                scope: scope.clone(),
                origin: origin_in(package).into(),
                body: Body::Hook(Hook {
                    event: handler.event,
                    matcher: handler.matcher,
                    timeout: handler.timeout,
                    script: handler.script,
                }),
            });
        }
    }
    Ok(items)
}

pub fn servers<'a>(
    packages: impl IntoIterator<Item = &'a Package>,
    resolved: &Resolved,
    scope: &Scope,
) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for package in packages {
        for (name, mut server) in builtin::servers(package, resolved)? {
            let definition = &mut server.definition;
            if definition.command.is_some() == definition.url.is_some() {
                let message =
                    format!("the MCP server `{name}` needs either a `command` or a `url`");
                bail!(
                    Diagnostic::new(Code::Invalid, message)
                        .at(package.location(&["mcp_servers", &name]))
                );
            }
            if definition.url.is_some() && definition.kind.is_none() {
                definition.kind = Some("http".into());
            }
            items.push(Item {
                name,
                scope: scope.clone(),
                origin: origin_in(package).into(),
                body: Body::Server(server.into()),
            });
        }
    }
    Ok(items)
}
