//! A client as a program that `orchex delegate` hands one task to.

use anyhow::Result;
use strum::{AsRefStr, Display, EnumString};
use tempfile::NamedTempFile;

use crate::base::diagnostic::Diagnostic;

#[derive(Clone, Copy, PartialEq, AsRefStr, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Sandbox {
    ReadOnly,
    WorkspaceWrite,
    DangerFullAccess,
}

pub struct Request {
    pub sandbox: Sandbox,
    /// `None` leaves the choice to the client.
    pub model: Option<String>,
    /// The user's own. A client refuses an option that comes twice, so ours give way to these.
    pub flags: Vec<String>,
}

impl Request {
    /// The user's flag, if they gave one of these options.
    pub fn given(&self, options: &[&str]) -> Option<&String> {
        self.flags
            .iter()
            .find(|flag| options.contains(&flag.split('=').next().unwrap_or(flag)))
    }

    /// The arguments that choose the model, unless the user's flags do.
    pub fn model_arguments(&self) -> Vec<String> {
        match &self.model {
            Some(model) if self.given(&["--model", "-m"]).is_none() => {
                vec!["--model".into(), model.clone()]
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Default)]
pub struct Invocation {
    pub arguments: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    /// A file that the arguments name. It must outlive the call.
    pub scratch_file: Option<NamedTempFile>,
}

/// A shell command that starts a client's program.
pub struct ShellCall<'a> {
    pub arguments: &'a [String],
    /// Whether it is known to get text on standard input.
    pub has_input: bool,
}

pub trait Cli {
    /// Whether the command hands the client a prompt.
    fn is_prompted(&self, call: &ShellCall) -> bool;

    /// The options by which a user sets its access, in place of the sandbox.
    fn access_options(&self) -> &'static [&'static str];

    /// The prompt is never an argument: it goes in on standard input.
    fn invocation(&self, request: &Request) -> Result<Invocation>;

    /// The prompt, such that the client takes all of it as text.
    fn as_plain_text(&self, prompt: String) -> String {
        prompt
    }
}
