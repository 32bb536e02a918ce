//! Errors and warnings as values. Code branches on the parts of one, and never on its sentences.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::sync::Mutex;

use serde::{Serialize, Serializer};

use super::parallel::locked;
use super::{spelling, text};

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Code {
    /// A file or a pattern does not parse.
    Syntax,
    /// A file still holds the markers of a merge.
    MergeConflict,
    /// A newer version of this program wrote the file.
    NewerFormat,
    /// Bytes are not text in an encoding that can be used here.
    Encoding,
    /// An input is larger or deeper than a stated limit.
    Limit,
    /// The system refused a read, a write or a start.
    Io,
    /// Something that is needed is not there.
    Missing,
    /// Something is there already, and would be overwritten.
    Exists,
    /// A name or key is not known.
    Unknown,
    /// A name stands for several things.
    Ambiguous,
    /// A value parses, and cannot be used.
    Invalid,
    /// Two things want the same place, or both sides have changed.
    Conflict,
    /// Something that was written down has no effect.
    Ignored,
    /// Something that should run does not.
    Off,
    /// Something is not carried over whole.
    Loss,
    /// Something works, and deserves a look.
    Caution,
    /// The user has not agreed.
    Refused,
    /// The command line asks for something that cannot be done.
    Usage,
    /// Another program failed.
    External,
    /// A bug, or a library's error that nothing has classified.
    Other,
}

/// A file, as the user knows it, and perhaps a line in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub file: String,
    /// Counted from 1.
    pub line: Option<usize>,
}

impl Location {
    pub fn file(file: impl Display) -> Self {
        Self {
            file: file.to_string(),
            line: None,
        }
    }

    pub fn line(file: impl Display, line: usize) -> Self {
        Self {
            file: file.to_string(),
            line: Some(line),
        }
    }
}

impl Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.file),
            None => f.write_str(&self.file),
        }
    }
}

/// Prints as `ATTEMPT: FILE:LINE: message; help`. To fail with one, write `bail!(diagnostic)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub code: Code,
    /// What was being tried, such as "cannot install the preset `all`".
    pub attempt: Option<String>,
    pub at: Option<Location>,
    pub message: String,
    /// What to do next.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(code: Code, message: impl Display) -> Self {
        Self {
            code,
            attempt: None,
            at: None,
            message: message.to_string(),
            help: None,
        }
    }

    /// A mistyped name. The help is the nearest real name, or else all that there are.
    pub fn unknown<S: AsRef<str>>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let mut known: Vec<String> = known
            .into_iter()
            .map(|other| other.as_ref().into())
            .collect();
        known.sort();
        known.dedup();
        let help = match spelling::nearest(name, &known) {
            Some(near) => format!("did you mean `{near}`?"),
            None if known.is_empty() => "there are none".into(),
            None => format!("choose from: {}", text::clip(&known.join(", "), 400)),
        };
        Self::new(Code::Unknown, format!("unknown {what} `{name}`")).help(help)
    }

    #[must_use]
    pub fn at(self, location: Location) -> Self {
        Self {
            at: Some(location),
            ..self
        }
    }

    #[must_use]
    pub fn help(self, help: impl Display) -> Self {
        Self {
            help: Some(help.to_string()),
            ..self
        }
    }

    /// Says what was being tried, in front of any attempt that is named already.
    #[must_use]
    pub fn during(self, attempt: impl Display) -> Self {
        let attempt = match self.attempt {
            Some(inner) => format!("{attempt}: {inner}"),
            None => attempt.to_string(),
        };
        Self {
            attempt: Some(attempt),
            ..self
        }
    }

    /// Adds what follows from the fault, as a last sentence: "Its guards are off".
    #[must_use]
    pub fn consequence(mut self, sentence: impl Display) -> Self {
        let last = self.help.as_mut().unwrap_or(&mut self.message);
        *last = format!("{last}. {sentence}");
        self
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(attempt) = &self.attempt {
            write!(f, "{attempt}: ")?;
        }
        if let Some(at) = &self.at {
            write!(f, "{at}: ")?;
        }
        f.write_str(&self.message)?;
        if let Some(help) = &self.help {
            write!(f, "; {help}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Diagnostic {}

/// In JSON output a diagnostic is its sentence.
impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(self)
    }
}

/// The contexts around a diagnostic become its attempt.
impl From<anyhow::Error> for Diagnostic {
    fn from(error: anyhow::Error) -> Self {
        let Some(root) = error.root_cause().downcast_ref::<Self>() else {
            let is_io = error.root_cause().is::<std::io::Error>();
            let code = if is_io { Code::Io } else { Code::Other };
            return Self::new(code, format!("{error:#}"));
        };
        error.chain().rev().skip(1).fold(root.clone(), Self::during)
    }
}

/// For a fault that is found in a value, by code that does not know which file that came from.
pub trait At<T> {
    /// Gives the error a place. One that has a place of its own keeps it, behind this one.
    fn at(self, location: impl FnOnce() -> Location) -> anyhow::Result<T>;
}

impl<T, E: Into<anyhow::Error>> At<T> for Result<T, E> {
    fn at(self, location: impl FnOnce() -> Location) -> anyhow::Result<T> {
        self.map_err(|error| {
            let mut fault = Diagnostic::from(error.into());
            if fault.at.is_some() {
                return fault.during(location()).into();
            }
            if let Some(attempt) = fault.attempt.take() {
                fault.message = format!("{attempt}: {}", fault.message);
            }
            fault.at(location()).into()
        })
    }
}

/// What a run has noticed, each thing once and in order. Threads may share it.
#[derive(Default)]
pub struct Diagnostics(Mutex<Vec<Diagnostic>>);

impl Diagnostics {
    pub fn add(&self, diagnostic: Diagnostic) {
        locked(&self.0).push(diagnostic);
    }

    pub fn take(&self) -> Vec<Diagnostic> {
        let mut noticed = std::mem::take(&mut *locked(&self.0));
        let mut seen = BTreeSet::new();
        noticed.retain(|diagnostic| seen.insert(diagnostic.clone()));
        noticed
    }
}
