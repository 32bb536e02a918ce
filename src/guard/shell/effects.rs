//! The files that well-known programs remove, write and print.

use std::path::PathBuf;

use walkdir::WalkDir;

use super::Simple;
use crate::base::path::{self, LOOK_LIMIT};

impl Simple {
    /// What it removes or moves away: folders as well as files.
    pub fn removed(&self) -> Vec<PathBuf> {
        let git = self
            .git()
            .filter(|git| matches!(git.program(), "rm" | "mv") && !git.has("--cached"));
        let command = git.as_ref().unwrap_or(self);
        let words = match command.program() {
            "rm" | "unlink" | "shred" => command.operands().map(Into::into).collect(),
            "mv" => command
                .copies()
                .into_iter()
                .map(|(source, _)| source)
                .collect(),
            "rsync"
                if command.words.iter().any(|word| word.starts_with("--del"))
                    && !command.is_rehearsal() =>
            {
                command.copies().into_iter().map(|(_, copy)| copy).collect()
            }
            _ => Vec::new(),
        };
        words
            .iter()
            .flat_map(|word: &String| command.paths(word))
            .collect()
    }

    /// The files that it plainly creates or changes. What a script does inside is not seen.
    pub fn written(&self) -> Vec<PathBuf> {
        let mut words: Vec<String> = self.outputs.clone();
        match self.program() {
            "tee" | "touch" | "truncate" | "chmod" | "chown" | "sponge" => {
                words.extend(self.operands().map(Into::into));
            }
            "sed" | "perl" | "yq"
                if self.without("-M -I").has_flag("i", "in-place") || self.has("--inplace") =>
            {
                words.extend(self.operands().skip(1).map(Into::into));
            }
            "cp" | "mv" | "install" | "ln" | "rsync" if !self.is_rehearsal() => {
                for (source, copy) in self.copies() {
                    let folder = self
                        .resolve(&source)
                        .filter(|folder| self.program() != "ln" && folder.is_dir());
                    let inside = folder.iter().flat_map(|folder| {
                        let walk = WalkDir::new(folder)
                            .min_depth(1)
                            .max_depth(2)
                            .into_iter()
                            .flatten()
                            .take(LOOK_LIMIT);
                        walk.filter_map(move |entry| {
                            Some(path::with_slashes(entry.path().strip_prefix(folder).ok()?))
                        })
                    });
                    words.extend(inside.map(|inner| format!("{copy}/{inner}")));
                    words.push(copy);
                }
            }
            "dd" => words.extend(
                self.operands()
                    .filter_map(|word| Some(word.strip_prefix("of=")?.into())),
            ),
            _ => {}
        }
        words.iter().flat_map(|word| self.paths(word)).collect()
    }

    fn is_rehearsal(&self) -> bool {
        self.program() == "rsync" && self.has_flag("n", "dry-run")
    }

    /// Each source of a copy or move, and where it ends up.
    fn copies(&self) -> Vec<(String, String)> {
        let is_rsync = self.program() == "rsync";
        let command = self.without(if is_rsync {
            "-e --exclude --include --filter --exclude-from"
        } else {
            ""
        });
        let mut sources: Vec<&str> = command.operands().collect();
        let named = self.value("-t --target-directory").filter(|_| !is_rsync);
        sources.retain(|source| Some(*source) != named);
        let target = named.or_else(|| sources.pop()).unwrap_or_default();
        let is_folder =
            target.ends_with('/') || self.resolve(target).is_some_and(|path| path.is_dir());
        let copy = |source: &str| {
            // To rsync, `folder/` means what is in it.
            let name = if is_rsync {
                source
            } else {
                source.trim_end_matches('/')
            }
            .rsplit('/')
            .next();
            if is_folder {
                format!("{target}/{}", name.unwrap_or_default())
            } else {
                target.into()
            }
        };
        sources
            .into_iter()
            .map(|source| (source.into(), copy(source)))
            .collect()
    }

    /// The files whose content it would print.
    pub fn shown(&self) -> Vec<PathBuf> {
        let search;
        let (command, patterns) = match self.program() {
            "cat" | "head" | "tail" | "less" | "more" | "bat" | "nl" | "tac" | "strings"
            | "xxd" | "od" | "base64" | "sort" | "cut" | "diff" => (self, 0),
            "grep" | "egrep" | "rg" => {
                search = self.without(
                    "-e -A -B -C -m -g -t --type --regexp --glob --exclude --include --exclude-dir",
                );
                if ["quiet", "count", "files-with-matches"]
                    .iter()
                    .any(|long| search.has_flag("qlLc", long))
                {
                    return Vec::new();
                }
                (
                    &search,
                    usize::from(
                        !self
                            .words
                            .iter()
                            .any(|word| word.starts_with("-e") || word == "--regexp"),
                    ),
                )
            }
            "sed" if self.has_flag("i", "in-place") => return Vec::new(),
            "sed" => (self, 1),
            "awk" => (&self.without("-F -v"), 1),
            _ => return Vec::new(),
        };
        let files = command
            .operands()
            .skip(patterns)
            .chain(self.inputs.iter().map(String::as_str));
        files.flat_map(|word| self.paths(word)).collect()
    }
}
