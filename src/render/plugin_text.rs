//! A plugin's Markdown, for use outside the plugin. Nothing sets its variable there, and its path cannot be committed.

use anyhow::Result;

use crate::catalog::package::Package;
use crate::catalog::plugin::{self, ROOT_MARK, ROOT_VARIABLE};
use crate::model::output::Output;

/// The client checks the command that follows one of these, and refuses a `$(…)` in it.
const CHECKED: [&str; 4] = ["!`", "```!\n", "```!\r\n", "Bash("];

pub fn adapt(text: &str, package: &Package) -> Result<String> {
    let call = format!("orchex root {}", shlex::try_quote(&package.name)?);
    let mut text = plugin::with_plain_tool_names(text, &package.name, &package.manifest);
    if !text.contains(ROOT_VARIABLE) {
        return Ok(text);
    }
    for (opening, quote) in CHECKED
        .into_iter()
        .flat_map(|opening| [(opening, ""), (opening, "\"")])
    {
        text = text.replace(
            &[opening, quote, ROOT_VARIABLE].concat(),
            &format!("{opening}{call} -- {quote}{ROOT_MARK}"),
        );
    }
    Ok(text.replace(ROOT_VARIABLE, &format!("$({call})")))
}

/// The uses of the variable that `adapt` could not make work.
pub fn loss(output: &Output) -> Option<String> {
    let (text, path) = (
        output
            .text()
            .filter(|text| text.contains("$(orchex root "))?,
        &output.slot.path,
    );
    let mut inline = CHECKED[..3]
        .iter()
        .flat_map(|opening| text.split(opening).skip(1));
    if inline.any(|rest| {
        rest.split('`')
            .next()
            .is_some_and(|command| command.contains("$(orchex root "))
    }) {
        return Some(format!(
            "{ROOT_VARIABLE} as an argument of inline shell, so the client refuses {path}"
        ));
    }
    text.contains("@$(orchex root ")
        .then(|| format!("the file that {path} attaches with @{ROOT_VARIABLE}"))
}
