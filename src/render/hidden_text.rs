//! Characters that a model reads and a reviewer does not see.

use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::text;
use crate::model::output::{Content, Output};

/// Also those that reorder what a reviewer sees.
pub fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{061c}' | '\u{feff}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}'
            | '\u{e0000}'..='\u{e01ef}'
    )
}

/// A warning of the first such character in an output.
pub fn find(output: &Output) -> Option<Diagnostic> {
    let blob;
    let bytes = match &output.content {
        Content::Entry(block) => block.as_str()?.as_bytes(),
        Content::File(data) | Content::Seed(data) => {
            blob = data.load().ok()??;
            &blob.bytes
        }
    };
    if bytes.is_ascii() {
        return None;
    }
    let text = Text::decode(bytes, &output.slot.path).ok()?.content;

    // Joiners belong in emoji and in some scripts, but never after ASCII.
    let is_stray_joiner = |at: usize, c: char| {
        matches!(c, '\u{200c}' | '\u{200d}')
            && text[..at].ends_with(|before: char| before.is_ascii())
    };
    let (at, c) = text
        .char_indices()
        .find(|&(at, c)| is_invisible(c) || is_stray_joiner(at, c))?;
    let message = format!(
        "invisible or bidirectional Unicode (U+{:04X}) can hide instructions",
        u32::from(c)
    );
    let location = Location::line(&output.slot.path, text::line_at(&text, at));
    Some(
        Diagnostic::new(Code::Caution, message)
            .at(location)
            .help("read its source"),
    )
}
