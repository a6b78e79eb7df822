//! The `<row>` elements of a sheet, and the text of their cells.

use std::io;
use std::mem::take;
use std::ops::Range;

use quick_xml::events::Event;

use super::dates::Dates;
use crate::Source;
use crate::index::{Index, Record, Text, Walk};
use crate::records::ParseError;
use crate::tags::{Tag, Tags};

const MOST_COLUMNS: usize = 16_384;
/// So many are read for each cell, since any number of cells may show one long shared string.
const MOST_TAGS: usize = 400;

/// The unit after `<sheetData>`.
pub fn start(text: &Text) -> Result<u64, ParseError> {
    let mut tags = Tags::new(text, 0..text.size());
    loop {
        let tag = tags.next()?;
        if tag.name() == "sheetData" || tag.event == Event::Eof {
            return Ok(tag.units.end);
        }
    }
}

/// Gives the rows after one, or from the unit `first`: those that hold a value, and the others
/// `with_empty`. A record's `state` is its number in the sheet.
pub fn walk(text: &Text, first: u64, after: Option<Record>, with_empty: bool) -> Walk<'_> {
    let mut last = after.unwrap_or(Record { end: first, ..Record::default() });
    let mut tags = Tags::new(text, last.end..text.size()).leniently();
    Box::new(move || {
        loop {
            let mut tag = tags.next()?;
            while matches!(tag.event, Event::Comment(_) | Event::PI(_)) {
                tag = tags.next()?;
            }
            let Some((_, goes_on)) = tag.element().filter(|_| tag.name() == "row") else {
                return Ok(None);
            };
            let number = tag.attribute("r").and_then(|(number, _)| number.parse::<u32>().ok());
            let (start, state) = (tag.units.start, number.map_or(last.state + 1, u64::from));
            if state <= last.state {
                return ParseError::at(start, "its rows are out of order");
            }
            let is_value = |tag: &Tag| {
                matches!(tag.event, Event::Start(_)) && ["v", "is", "f"].contains(&tag.name())
            };
            let is_filled = goes_on && tags.pass_element(is_value)?;
            last = Record { state, ..Record::alone(start, start..tags.position()) };
            if is_filled || with_empty {
                return Ok(Some(last));
            }
        }
    })
}

/// The first `most` cells in `units`, each in its column. A shared string is read as one cell.
pub fn cells(
    text: &Text,
    units: Range<u64>,
    (strings, dates): (Option<&Index>, &Dates),
    most: usize,
) -> io::Result<Vec<String>> {
    let (mut tags, mut cells) = (Tags::new(text, units), Vec::<String>::new());
    let (mut is_shared, mut style, mut value_start) = (false, None, None);
    for _ in 0..most.saturating_mul(MOST_TAGS) {
        let tag = tags.next()?;
        match (&tag.event, tag.name()) {
            (Event::Eof, _) => break,
            (_, "c" | "si") => {
                let column = tag.attribute("r").map_or(0, |(reference, _)| column_of(&reference));
                if column.max(cells.len() + 1) > most {
                    return Ok(cells);
                }
                cells.resize(column.max(cells.len() + 1), String::new());
                let kind = tag.attribute("t").map_or("n".to_owned(), |it| it.0);
                is_shared = kind == "s";
                style = tag.attribute("s").filter(|_| kind == "n").and_then(|it| it.0.parse().ok());
            }
            (Event::Start(_), "v" | "t") => value_start = Some(tag.units.end),
            // How to pronounce it, which follows the text.
            (Event::Start(_), "rPh") if most == 1 => break,
            (Event::Start(_), "rPh") => drop(tags.pass_element(|_| false)?),
            _ => {
                let (Some(start), Some(cell)) = (value_start.take(), cells.last_mut()) else {
                    continue;
                };
                let value = text.unescaped(start..tag.units.start)?;
                match (value.parse::<usize>(), strings) {
                    (Ok(number), Some(strings))
                        if take(&mut is_shared) && number < strings.count() =>
                    {
                        let Record { start, end, .. } = strings.after(number + 1)?.last;
                        *cell = self::cells(&strings.text, start..end, (None, dates), 1)?.concat();
                    }
                    _ => *cell += &style.and_then(|it| dates.show(it, &value)).unwrap_or(value),
                }
            }
        }
    }
    Ok(cells)
}

/// 28 for `AB7`.
pub fn column_of(reference: &str) -> usize {
    let letters = reference.bytes().take_while(u8::is_ascii_uppercase).take(3);
    letters.fold(0, |column, letter| 26 * column + usize::from(letter - b'A') + 1).min(MOST_COLUMNS)
}
