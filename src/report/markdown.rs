//! A page as Markdown, with all logged text escaped.

use super::Page;

pub fn render(page: &Page) -> String {
    let mut lines = vec![format!("# {}\n\n{}", page.title, page.summary)];
    for table in page.tables() {
        lines.push(format!("\n## {}\n", table.title));
        lines.push(row(table.header));
        lines.push(row(&vec!["---"; table.header.len()]));
        lines.extend(table.rows.iter().map(|cells| row(cells)));
    }
    lines.join("\n") + "\n"
}

fn row(cells: &[impl AsRef<str>]) -> String {
    let cells: Vec<String> = cells.iter().map(|cell| escape(cell.as_ref())).collect();
    format!("| {} |", cells.join(" | "))
}

fn escape(cell: &str) -> String {
    let mut escaped = String::new();
    for c in cell.chars() {
        if "\\|<>[]*_`&~$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}
