//! The file that a hook runs.

use std::fs::Metadata;
use std::path::Path;

use crate::base::decode::Text;
use crate::base::disk::{self, Blob, FILE_LIMIT, TEXT_LIMIT};
use crate::doctor::checker::Checker;
use crate::doctor::finding::{FindingId, Site};

pub const ALWAYS_FAILS: &str = "the hook fails every time, and checks nothing";

pub struct Script<'a> {
    path: &'a Path,
    is_executable: bool,
    /// `None` if the file cannot be read.
    blob: Option<Blob>,
    /// `None` if it is not text.
    text: Option<Text>,
}

impl<'a> Script<'a> {
    pub fn read(path: &'a Path, meta: &Metadata) -> Self {
        let is_executable = disk::is_executable(meta) != Some(false);
        // A large program is worth reading only to write it back with the executable bit.
        let limit = if is_executable {
            TEXT_LIMIT
        } else {
            FILE_LIMIT
        };
        let blob = disk::read(path, meta, limit).ok();
        let text = match &blob {
            Some(blob) if meta.len() <= TEXT_LIMIT => Text::decode(&blob.bytes, "").ok(),
            _ => None,
        };
        Self {
            path,
            is_executable,
            blob,
            text,
        }
    }

    pub fn source(&self) -> &str {
        self.text.as_ref().map_or("", |text| &text.content)
    }

    /// For a script that is started by itself, and not by an interpreter.
    pub fn check_startable(self, checker: &Checker, hook: &Site) {
        let script = checker.site(self.path);
        let name = &script.path;
        let utf8 = self.text.and_then(|text| text.require_utf8(name).ok());
        let (fault, fix, repaired) = match utf8 {
            Some(text) if has_broken_shebang(&text) => (
                "has CRLF or a BOM in its `#!` line",
                "save it with LF, no BOM and the executable bit".into(),
                Some(Blob::from(text.into_lf())),
            ),
            _ if self.is_executable => return,
            _ => (
                "is not executable",
                format!("run `chmod +x {name}`"),
                self.blob,
            ),
        };

        let site = Site {
            is_repairable: script.is_repairable,
            ..hook.clone()
        };
        let message = format!("{name} {fault}: {ALWAYS_FAILS}");
        let id = FindingId::HookScriptNotExecutable;
        if let Some(mut blob) = checker.offer(id, &site, repaired, message, fix) {
            blob.executable = true;
            checker.save(&script, blob);
        }
    }
}

fn has_broken_shebang(text: &Text) -> bool {
    let first_line = text.content.split('\n').next().unwrap_or_default();
    first_line.starts_with("#!") && (first_line.ends_with('\r') || text.has_bom())
}
