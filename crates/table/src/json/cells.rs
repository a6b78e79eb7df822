//! The cells of a record of JSON.

use std::io;
use std::ops::Range;

use super::scanner::Scanner;
use crate::ascii::Ascii;
use crate::cells::{Cells, RowText};
use crate::records::ParseError;
use crate::{Encoding, Source};

/// A cell that lies deeper is not told from the one that holds it.
const DEEPEST_CELL: usize = 8;

/// The members of the object, or the elements of the array, in these `bytes`.
pub(crate) fn cells(
    source: &impl Source,
    encoding: Encoding,
    bytes: Range<u64>,
) -> io::Result<Option<Cells>> {
    let Some(row) = RowText::read(source, encoding, bytes)? else { return Ok(None) };
    let text = Ascii::within(&row.bytes[..], encoding);
    let mut scanner = Scanner::new(&text);
    let top = scanner.pass_blanks(0)?;
    // A line of JSON Lines may be anything.
    Ok(split(&row, &mut scanner, top, 0).ok().flatten())
}

/// A string without its quotes, and any other value as it is spelled.
pub fn plain(spelled: String) -> String {
    serde_json::from_str(&spelled).unwrap_or(spelled)
}

fn split<S: Source>(
    row: &RowText,
    scanner: &mut Scanner<S>,
    top: u64,
    depth: usize,
) -> Result<Option<Cells>, ParseError> {
    let Some(bracket @ (b'[' | b'{')) = scanner.cursor.at(top)? else { return Ok(None) };
    let (is_keyed, first) = (bracket == b'{', scanner.pass_blanks(top + 1)?);
    // A list of plain values, such as the points of a polygon, is one cell.
    if depth > DEEPEST_CELL || depth > 0 && !is_keyed && scanner.cursor.at(first)? != Some(b'{') {
        return Ok(None);
    }
    let (mut cells, mut at) = (row.cells(top + 1, b',', is_keyed), top + 1);
    while let Some(start) = scanner.next_item(at)? {
        let (key, value) = scanner.member(start, is_keyed)?;
        at = scanner.pass_value(value)?;
        let inner = split(row, scanner, value, depth + 1)?;
        let entry = cells.push(row, start..at, plain(row.text(key)), plain(row.text(value..at)));
        (entry.inner, entry.value_start) = (inner, row.slice(start..value).len());
    }
    Ok(Some(cells))
}
