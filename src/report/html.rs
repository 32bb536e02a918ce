//! A page as one self-contained HTML file: no script, nothing fetched, and all logged text escaped.

use super::{Page, Table};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 .4rem; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid #8884; white-space: nowrap; }
td:last-child { white-space: normal; overflow-wrap: anywhere; min-width: 16rem; }
.bars-second :is(th, td):is(:nth-child(1), :nth-child(2):not(:last-child)) { width: 17rem; }
section { overflow-x: auto; }
th { font-size: .85rem; opacity: .7; }
svg { width: 9rem; height: .8rem; margin-right: .6rem; background: #8882; fill: #3b7dd8; }
</style>
"#;

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

pub fn render(page: &Page) -> String {
    let tables: String = page.filled().map(table).collect();
    let parts = page.summary.split('`').map(escape).enumerate();
    let summary: String = parts
        .map(|(at, part)| {
            if at % 2 == 0 {
                part
            } else {
                format!("<code>{part}</code>")
            }
        })
        .collect();
    format!(
        "{HEAD}<title>orchex: {0}</title>\n<h1>{0}</h1>\n<p>{summary}</p>\n{tables}</html>\n",
        page.title
    )
}

fn table(table: &Table) -> String {
    let number = |cell: &str| cell.trim_end_matches('%').parse::<f64>().ok();
    let charted = table.rows.iter().filter_map(|row| row.get(table.chart?));
    let full = charted
        .map(|cell| {
            if cell.ends_with('%') {
                100.0
            } else {
                number(cell).unwrap_or(0.0)
            }
        })
        .fold(f64::MIN_POSITIVE, f64::max);
    let cell = |(column, text): (usize, &String)| {
        let bar = number(text).filter(|_| table.chart == Some(column));
        let bar = bar.map(|value| {
            format!(
                r#"<svg aria-hidden="true"><rect width="{:.1}%" height="100%"/></svg>"#,
                value / full * 100.0
            )
        });
        ["<td>", &bar.unwrap_or_default(), &escape(text), "</td>"].concat()
    };
    let rows: Vec<String> = table
        .rows
        .iter()
        .map(|row| {
            format!(
                "<tr>{}</tr>",
                row.iter().enumerate().map(cell).collect::<String>()
            )
        })
        .collect();
    format!(
        "<h2>{}</h2>\n<section><table{}>\n<tr><th>{}</th></tr>\n{}\n</table></section>\n",
        table.title,
        // Bars line up from one table to the next.
        if table.chart == Some(1) {
            r#" class="bars-second""#
        } else {
            ""
        },
        table.header.join("</th><th>"),
        rows.join("\n")
    )
}
