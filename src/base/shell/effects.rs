//! The files that well-known programs remove, write and print.

use std::path::PathBuf;

use super::Simple;

impl Simple {
    /// What it removes or moves away: folders as well as files.
    pub fn removed(&self) -> Vec<PathBuf> {
        let git = self.git().filter(|git| matches!(git.program(), "rm" | "mv") && !git.has("--cached"));
        let command = git.as_ref().unwrap_or(self);
        let words = match command.program() {
            "rm" | "unlink" | "shred" => command.operands().collect(),
            "mv" => command.sources_and_target().0,
            _ => Vec::new(),
        };
        words.into_iter().flat_map(|word| command.paths(word)).collect()
    }

    /// The files that it plainly creates or changes. What a script does inside is not seen.
    pub fn written(&self) -> Vec<PathBuf> {
        let mut words: Vec<String> = self.outputs.clone();
        match self.program() {
            "tee" | "touch" | "truncate" | "chmod" | "chown" | "sponge" => {
                words.extend(self.operands().map(Into::into));
            }
            "sed" | "perl" if self.without("-M -I").has_flag("i", "in-place") => {
                words.extend(self.operands().skip(1).map(Into::into));
            }
            "cp" | "mv" | "install" | "ln" | "rsync" => {
                let (sources, target) = self.sources_and_target();
                let is_folder = target.ends_with('/') || self.resolve(target).is_some_and(|path| path.is_dir());
                let name = |source: &&str| format!("{target}/{}", source.rsplit('/').next().unwrap_or_default());
                words.extend(sources.iter().map(|source| if is_folder { name(source) } else { target.into() }));
            }
            "dd" => words.extend(self.operands().filter_map(|word| Some(word.strip_prefix("of=")?.into()))),
            _ => {}
        }
        words.iter().flat_map(|word| self.paths(word)).collect()
    }

    fn sources_and_target(&self) -> (Vec<&str>, &str) {
        let mut sources: Vec<&str> = self.operands().collect();
        let named = self.value("-t --target-directory").filter(|_| self.program() != "rsync");
        sources.retain(|source| Some(*source) != named);
        let target = named.or_else(|| sources.pop()).unwrap_or_default();
        (sources, target)
    }

    /// The files whose content it would print.
    pub fn shown(&self) -> Vec<PathBuf> {
        let search;
        let (command, patterns) = match self.program() {
            "cat" | "head" | "tail" | "less" | "more" | "bat" | "nl" | "tac" | "strings" | "xxd" | "od" | "base64"
            | "sort" | "cut" | "diff" => (self, 0),
            "grep" | "egrep" | "rg" => {
                search = self.without("-e -A -B -C -m -g -t --type --regexp --glob --exclude --include --exclude-dir");
                if ["quiet", "count", "files-with-matches"].iter().any(|long| search.has_flag("qlLc", long)) {
                    return Vec::new();
                }
                (&search, usize::from(!self.words.iter().any(|word| word.starts_with("-e") || word == "--regexp")))
            }
            "sed" if self.has_flag("i", "in-place") => return Vec::new(),
            "sed" => (self, 1),
            "awk" => (&self.without("-F -v"), 1),
            _ => return Vec::new(),
        };
        let files = command.operands().skip(patterns).chain(self.inputs.iter().map(String::as_str));
        files.flat_map(|word| self.paths(word)).collect()
    }
}
