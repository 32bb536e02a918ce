//! Data of the upgrade from the Python tool: the names that its later versions gave to packages.
//! Its users still type them, so this list names built-in packages.

/// Our packages for one of its names; none for any other name.
pub fn packages_for(name: &str) -> &'static [&'static str] {
    match name {
        "audit" => &["cli-logging", "route-audit"],
        "git-workflow" => &["issue-workflow"],
        _ => &[],
    }
}
