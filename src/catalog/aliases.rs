//! Names that later versions of the Python tool gave to packages. Its users still type them.

/// Our packages for one of its names; none for any other name.
pub fn packages_for(name: &str) -> &'static [&'static str] {
    match name {
        "audit" => &["cli-logging", "route-audit"],
        "git-workflow" => &["issue-workflow"],
        _ => &[],
    }
}
