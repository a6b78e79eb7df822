//! The cells at fault.

use firstbad_results::{Field, RowResult};

use crate::{Text, clipped, code, text};

const VALUE_SHOWN: usize = 100;

/// One sentence about the first culprit's cells, if there is anything to say.
pub fn fields(result: &RowResult) -> Option<Text> {
    let row = result.bad_row?;
    if let Some([has, usual]) = result.field_counts {
        let how = if has > usual { "many" } else { "few" };
        return Some(text!("Row {} has too {how} fields: {}, not {}.", row, has, usual));
    }
    let fields = result.fields.as_ref().filter(|fields| !fields.is_empty())?;
    let cells = if fields.len() == 1 { "cell at fault" } else { "cells at fault" };
    let listed = Text::list(fields.iter().map(cell), usize::MAX);
    Some(text!("The {cells} in row {}: {}.", row, listed))
}

fn cell(Field { column, name, value, .. }: &Field) -> Text {
    let name = (!name.is_empty()).then(|| text!(" ({})", code(&spelled_out(name))));
    let value = match value {
        Some(value) => quoted(value),
        None => text!("missing"),
    };
    text!("column {}{} is {}", *column, Text::from(name), value)
}

pub fn quoted(value: &str) -> Text {
    // A fault is as often at the end of a long value.
    let chars = Vec::from_iter(value.chars());
    let end =
        chars.len().checked_sub(VALUE_SHOWN + 1).map(|cut| &chars[cut + VALUE_SHOWN / 2 + 1..]);
    let shown = end
        .map_or(value.to_owned(), |end| clipped(value, VALUE_SHOWN / 2) + &String::from_iter(end));
    code(&format!("\"{}\"", spelled_out(&shown)))
}

/// With every character escaped that a reader cannot see, such as a no-break space.
fn spelled_out(text: &str) -> String {
    let is_filler = |c: char| matches!(c, '\u{115f}' | '\u{1160}' | '\u{2800}' | '\u{3164}');
    let spell = |c: char| match c {
        '\\' | '\'' | '"' => c.to_string(),
        _ if is_filler(c) => c.escape_unicode().to_string(),
        _ => c.escape_debug().to_string(),
    };
    text.chars().map(spell).collect()
}
