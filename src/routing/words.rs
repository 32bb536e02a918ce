//! Finds a keyword's words in a prompt.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Lower case, with full-width letters, half-width kana and curly apostrophes in their usual form.
pub fn fold(text: &str) -> Cow<'_, str> {
    let is_odd = |c: char| c == '’' || c == '\u{3099}' || ('\u{ff00}'..='\u{ffef}').contains(&c);
    if text.contains(is_odd) {
        let plain: String = text.nfkc().collect();
        plain.replace('’', "'").to_lowercase().into()
    } else if text.contains(char::is_uppercase) {
        text.to_lowercase().into()
    } else {
        text.into()
    }
}

/// English matches as whole words, or up to a `*`. Japanese has no spaces, and matches anywhere.
pub fn occurs(word: &str, text: &str) -> bool {
    occurs_apart(word, text, &|_| true)
}

/// The rest of a run of katakana, of which a word is only a part.
pub enum Rest<'a> {
    Before(&'a str),
    After(&'a str),
}

impl Rest<'_> {
    /// Whether `word` is what stands next to the part.
    pub fn adjoins(&self, word: &str) -> bool {
        match self {
            Self::Before(text) => {
                word.ends_with(is_katakana)
                    && (text.ends_with(word) || text.trim_end_matches('ー').ends_with(word))
            }
            Self::After(text) => word.starts_with(is_katakana) && text.starts_with(word),
        }
    }
}

/// As `occurs`, but within a run of katakana only where `is_word` finds a word beside it:
/// コードレビュー has レビュー in it, and プレビュー has not.
pub fn occurs_apart(word: &str, text: &str, is_word: &dyn Fn(&Rest) -> bool) -> bool {
    let stem = word.trim_start_matches(['^', '*']).trim_end_matches('*');
    // Nearly every word is absent, and `contains` is the quickest way to learn that.
    if stem.is_empty() || !text.contains(stem) {
        return false;
    }

    let starts_apart = |before: &str| {
        if word.starts_with('^') {
            starts_sentence(before)
        } else if stem.starts_with(is_katakana) && before.ends_with(is_katakana) {
            is_word(&Rest::Before(before))
        } else {
            !(stem.starts_with(is_letter) && before.ends_with(is_letter))
        }
    };
    let ends_apart = |after: &str| {
        // サーバ and サーバー are one word.
        let rest = after.trim_start_matches('ー');
        if stem.ends_with(is_katakana) && rest.starts_with(is_katakana) {
            is_word(&Rest::After(rest))
        } else {
            !(stem.ends_with(is_letter) && after.starts_with(is_letter))
        }
    };
    text.match_indices(stem).any(|(at, _)| {
        (word.starts_with('*') || starts_apart(&text[..at]))
            && (word.ends_with('*') || ends_apart(&text[at + stem.len()..]))
    })
}

fn starts_sentence(before: &str) -> bool {
    let is_spaced = before.ends_with(' ');
    let before = before.trim_end();
    before.is_empty()
        || before.ends_with(['。', '、'])
        || (is_spaced && before.ends_with(['.', '!', '?', ',', ';', ':']))
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn is_katakana(c: char) -> bool {
    ('ァ'..='ヺ').contains(&c) || c == 'ー'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_matches_whole_unless_it_is_open_or_japanese() {
        let cases = [
            ("api", "the api.", true),
            ("api", "rapid", false),
            ("api", "api_key", false),
            ("migrat*", "a migration", true),
            ("migrat*", "emigrate", false),
            ("*error", "a typeerror", true),
            (".go", "in main.go", true),
            (".go", "whitehouse.gov", false),
            ("^why", "it fails. why?", true),
            ("^why", "that is why", false),
            ("比較", "を比較して", true),
            ("api", "このapiを", true),
            ("*", "anything", false),
        ];
        for (word, text, expected) in cases {
            assert_eq!(occurs(word, text), expected, "{word} in {text}");
        }
    }
}
