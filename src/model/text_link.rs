//! What the user is told of a symlink that git checked out as a file that holds its target.

use crate::base::diagnostic::{Code, Diagnostic, Location};

pub const CURE: &str = "run `git config core.symlinks true`, then delete it and check it out again";

pub fn fault(link: &str) -> Diagnostic {
    let message = "it is a link that git checked out as text, \
                   so no client follows it and orchex does not write to it";
    Diagnostic::new(Code::Loss, message)
        .at(Location::file(link))
        .help(CURE)
}
