//! Has each target render the root, and then each scope as if its folder were the project.

use anyhow::Result;

use super::{Report, repeated, unit};
use crate::base::parallel;
use crate::clients::{self, ClientId, Delivery, RenderEnv};
use crate::model::item::{Item, Kind, Scope};
use crate::model::output::Output;
use crate::render::Desired;
use crate::render::view::View;
use crate::resolve::Resolved;

/// From this many on, the targets render side by side.
const MANY_ITEMS: usize = 200;

/// `items` has those of the root first, and those of each scope together.
pub fn for_targets(
    items: &[Item],
    resolved: &Resolved,
    tier: &Scope,
    desired: &mut Desired,
) -> Result<Vec<Output>> {
    let root = View {
        project: &resolved.project,
        intent: &resolved.intent,
        lock: resolved.lock()?,
        reader: &resolved.reader,
        excludes: &desired.excludes,
        scope: tier,
        root: None,
    };
    let mut done = Done::default();
    done.add(items, &root, &[])?;
    for report in &desired.scopes {
        let view = View {
            scope: &Scope::Folder(report.folder.clone()),
            root: Some(&root),
            ..root
        };
        done.add(items, &view, &inherited(items, report))?;
    }
    desired.deliveries = done.deliveries;
    Ok(done.outputs)
}

#[derive(Default)]
struct Done {
    outputs: Vec<Output>,
    deliveries: Vec<Delivery>,
}

impl Done {
    fn add(&mut self, items: &[Item], view: &View, inherited: &[&Item]) -> Result<()> {
        let targets = view.intent.clients();
        let served = clients::served_by_another(view)?;
        let (of_root, of_scopes) = items.split_at(items.partition_point(is_of_root));
        let folder = view.scope.folder();
        let mut chunks = of_scopes.chunk_by(|one, other| one.scope == other.scope);
        let own = match folder {
            Some(_) => chunks.find(|chunk| chunk[0].scope == *view.scope),
            None => Some(of_root),
        };
        let repeated = folder.map(|folder| repeated::items(of_root, folder));

        let own = own.unwrap_or_default();
        let render = |&client: &ClientId| -> Result<Self> {
            let env = RenderEnv {
                client,
                scope: view.scope.clone(),
                project: view,
                is_served_by_another: served.contains(&client),
                below: if folder.is_none() { of_scopes } else { &[] },
                inherited,
            };
            let mut done = Self::default();
            let rendering = client.render(own, &env)?;
            done.deliveries.extend(rendering.deliveries(client, folder));
            done.place(rendering.outputs, client, view.scope)?;
            if let Some(repeated) = &repeated {
                let env = RenderEnv {
                    inherited: &[],
                    ..env
                };
                done.place(client.render(repeated, &env)?.outputs, client, view.scope)?;
            }
            Ok(done)
        };
        let targets_a_thread = if own.len() < MANY_ITEMS {
            targets.len()
        } else {
            1
        };
        for done in parallel::map(&targets, targets_a_thread, render) {
            let done = done?;
            append(&mut self.outputs, done.outputs);
            append(&mut self.deliveries, done.deliveries);
        }
        Ok(())
    }

    /// In a scope, a client needs only some of its files. It finds the others in the root.
    fn place(&mut self, mut outputs: Vec<Output>, client: ClientId, scope: &Scope) -> Result<()> {
        if let Some(folder) = scope.folder() {
            outputs.retain(|output| client.spec().may_own_in_scope(&output.slot.path));
            for output in &mut outputs {
                output.slot.path = folder.join(&output.slot.path)?;
            }
        }
        append(&mut self.outputs, outputs);
        Ok(())
    }
}

/// Takes the first list over whole, which saves a copy of thousands of large values.
fn append<T>(all: &mut Vec<T>, mut more: Vec<T>) {
    if all.is_empty() {
        *all = more;
    } else {
        all.append(&mut more);
    }
}

fn is_of_root(item: &Item) -> bool {
    item.scope.folder().is_none()
}

fn inherited<'a>(items: &'a [Item], report: &Report) -> Vec<&'a Item> {
    let is_inherited = |item: &&Item| {
        let mut skills = report.inherited.iter();
        skills.any(|(scope, name)| {
            item.scope == *scope && unit(item) == Some((Kind::Skill, name.clone()))
        })
    };
    items.iter().filter(is_inherited).collect()
}
