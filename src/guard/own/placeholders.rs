//! Braces mean something in YAML and in a glob. So while a package's guards are read and checked,
//! a plain word stands in for each `{{ vars.NAME }}`.

#[derive(Default)]
pub struct Placeholders {
    /// Each as it was written, with the variable's name.
    found: Vec<(String, String)>,
}

fn stand_in(index: usize) -> String {
    format!("orchex_variable_{index}_")
}

impl Placeholders {
    /// Every line keeps its number.
    pub fn hide(&mut self, text: &str) -> String {
        let mut hidden = String::new();
        let mut rest = text;
        while let Some(start) = rest.find("{{") {
            hidden += &rest[..start];
            rest = &rest[start..];
            if let Some((written, name)) = placeholder_at(rest)
                && !hidden.ends_with('$')
            {
                hidden += &stand_in(self.found.len());
                self.found.push((written.into(), name.into()));
                rest = &rest[written.len()..];
            } else {
                hidden.push('{');
                rest = &rest[1..];
            }
        }
        hidden + rest
    }

    pub fn restore(&self, text: &str) -> String {
        self.fill(text, |_| None)
    }

    /// A variable without a value comes back as it was written.
    pub fn fill(&self, text: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
        let mut filled = text.to_owned();
        for (index, (written, name)) in self.found.iter().enumerate() {
            let value = value_of(name);
            filled = filled.replace(&stand_in(index), value.as_ref().unwrap_or(written));
        }
        filled
    }
}

/// The placeholder that `text` starts with, and its variable's name.
fn placeholder_at(text: &str) -> Option<(&str, &str)> {
    let end = text.find("}}")?;
    let name = text[2..end]
        .trim_matches([' ', '\t'])
        .strip_prefix("vars.")?;
    let is_name = name
        .chars()
        .all(|c| c.is_alphanumeric() || "_-".contains(c));
    if is_name && !name.is_empty() {
        Some((&text[..end + 2], name))
    } else {
        None
    }
}
