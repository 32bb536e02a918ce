//! Lays out columns and paragraphs. Widths are a terminal's: a Japanese character takes two.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const COLUMN_GAP: usize = 2;

/// The lines of each row. Where the table is wider than `limit`, its cells wrap between words.
pub fn lay_out(rows: &[Vec<String>], limit: usize) -> Vec<Vec<String>> {
    let mut table: Vec<Vec<String>> = Vec::new();
    for row in rows {
        table.push(row.iter().map(|cell| printable(cell)).collect());
    }
    let widths = widths(&table, limit);

    let mut laid_out = Vec::new();
    for row in &table {
        let cells = row.iter().zip(&widths);
        let cells: Vec<Vec<String>> = cells.map(|(cell, width)| wrap(cell, *width)).collect();
        let mut lines = Vec::new();
        for index in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let mut line = String::new();
            for (cell, width) in cells.iter().zip(&widths) {
                let part = cell.get(index).map_or("", String::as_str);
                line += part;
                line += &" ".repeat(width.saturating_sub(part.width()) + COLUMN_GAP);
            }
            lines.push(line.trim_end().to_owned());
        }
        laid_out.push(lines);
    }
    laid_out
}

pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The widest column gives way first. One before the last keeps room for its longest word, so
/// that those after it stay in line.
fn widths(table: &[Vec<String>], limit: usize) -> Vec<usize> {
    let count = table.iter().map(Vec::len).max().unwrap_or(0);
    let mut widths = vec![0; count];
    let mut least = vec![0; count];
    for row in table {
        for (column, cell) in row.iter().enumerate() {
            widths[column] = widths[column].max(cell.width());
            for word in words(cell) {
                least[column] = least[column].max(word.trim_end().width());
            }
        }
    }
    if let Some(last) = least.last_mut() {
        *last = (*last).min(limit / 3);
    }

    let total = widths.iter().sum::<usize>() + COLUMN_GAP * count.saturating_sub(1);
    for _ in limit..total {
        let yielding = (0..count).filter(|column| widths[*column] > least[*column]);
        let Some(widest) = yielding.max_by_key(|column| widths[*column]) else {
            break;
        };
        widths[widest] -= 1;
    }
    widths
}

/// A word that is longer than `width`, such as a path, stays whole.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    if text.width() <= width {
        return vec![text.into()];
    }
    let mut lines = Vec::new();
    let mut line = String::new();
    for word in words(text) {
        if !line.is_empty() && line.width() + word.trim_end().width() > width {
            lines.push(line.trim_end().to_owned());
            line.clear();
        }
        line += word;
    }
    lines.push(line.trim_end().to_owned());
    lines
}

/// Each word with the spaces after it. Japanese has none, and may break after any character.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut may_break = false;
    for (index, character) in text.char_indices() {
        let clings = character.width() == Some(0) || " 、。」）".contains(character);
        if may_break && !clings {
            words.push(&text[start..index]);
            start = index;
        }
        may_break = character == ' ' || character.width() == Some(2);
    }
    words.push(&text[start..]);
    words
}
