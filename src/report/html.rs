//! A page as one self-contained HTML file: no script, nothing fetched, and all logged text escaped.

use super::{Page, Table};

const HEAD: &str = "\
<!doctype html>
<html lang=\"en\">
<meta charset=\"utf-8\">
<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">
<meta http-equiv=\"Content-Security-Policy\" \
    content=\"default-src 'none'; style-src 'unsafe-inline'\">
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 .4rem; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0; \
    border-bottom: 1px solid #8884; white-space: nowrap; }
td:last-child { white-space: normal; overflow-wrap: anywhere; min-width: 16rem; }
.wide td:last-child { min-width: 0; }
.bars-second :is(th, td):is(:nth-child(1), :nth-child(2):not(:last-child)) { width: 17rem; }
section { overflow-x: auto; }
th { font-size: .85rem; opacity: .7; }
svg { width: 9rem; height: .8rem; margin-right: .6rem; background: #8882; fill: #3b7dd8; }
</style>
";

pub fn render(page: &Page) -> String {
    let title = page.title;
    let summary = with_code_tags(&page.summary);
    let tables: String = page.tables().map(table).collect();
    format!(
        "{HEAD}<title>orchex: {title}</title>\n<h1>{title}</h1>\n\
         <p>{summary}</p>\n{tables}</html>\n"
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn with_code_tags(summary: &str) -> String {
    let mut html = String::new();
    for (index, part) in summary.split('`').map(escape).enumerate() {
        if index % 2 == 0 {
            html.push_str(&part);
        } else {
            html.extend(["<code>", &part, "</code>"]);
        }
    }
    html
}

fn table(table: &Table) -> String {
    // This class lines the bars up from one table to the next.
    let class = match table.chart {
        _ if table.header.len() > 6 => r#" class="wide""#,
        Some(1) => r#" class="bars-second""#,
        _ => "",
    };
    let full = full_bar(table);
    let rows: Vec<String> = table
        .rows
        .iter()
        .map(|cells| row(cells, table.chart, full))
        .collect();
    format!(
        "<h2>{}</h2>\n<section><table{class}>\n<tr><th>{}</th></tr>\n{}\n</table></section>\n",
        table.title,
        table.header.join("</th><th>"),
        rows.join("\n")
    )
}

/// The value that fills a bar. It is never 0.
fn full_bar(table: &Table) -> f64 {
    let mut full = f64::MIN_POSITIVE;
    for cell in table.rows.iter().filter_map(|row| row.get(table.chart?)) {
        if cell.ends_with('%') {
            full = full.max(100.0);
        } else if let Some(value) = number(cell) {
            full = full.max(value);
        }
    }
    full
}

fn row(cells: &[String], chart: Option<usize>, full: f64) -> String {
    let mut html = String::from("<tr>");
    for (column, cell) in cells.iter().enumerate() {
        html.push_str("<td>");
        if chart == Some(column)
            && let Some(value) = number(cell)
        {
            html.push_str(&bar(value / full * 100.0));
        }
        html.push_str(&escape(cell));
        html.push_str("</td>");
    }
    html + "</tr>"
}

fn bar(percent: f64) -> String {
    format!(r#"<svg aria-hidden="true"><rect width="{percent:.1}%" height="100%"/></svg>"#)
}

fn number(cell: &str) -> Option<f64> {
    cell.trim_end_matches('%').parse().ok()
}
