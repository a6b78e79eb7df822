//! The references in a formula, once rows have moved up.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use quick_xml::escape::{escape, unescape};
use regex::{Captures, Regex};

use super::renumber::Numbering;
use super::rows::column_of;

/// A string, a table's column, or else a word, which may name a sheet and may be called.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let word =
        r"(?:(?<sheet>'(?:[^']|'')+'|[\w.:\[\]]+)!)?(?<word>[\w$.]+(?::[\w$.]+)?)(?<call>\()?";
    Regex::new(&format!(r#""(?:[^"]|"")*"|{word}|\[[^\]]*\]"#)).expect("the pattern is ours")
});
static CELL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(\$?)([A-Z]{1,3}))?(?:(\$?)([0-9]{1,7}))?$").expect("the pattern is ours")
});
static DEFINED_NAME: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(r#"(?-u)(<(?:\w+:)?definedName\s(?:[^>"]|"[^"]*")*>)([^<]+)"#)
        .expect("the pattern is ours")
});
/// What these give depends on where a row lies.
const BY_PLACE: [&str; 2] = ["ROW", "OFFSET"];

pub struct Moves<'a> {
    /// The sheet whose rows move.
    pub sheet: &'a str,
    /// The lines between its header and its footer.
    pub body: Range<u64>,
    pub numbering: &'a Numbering,
    /// The tables and the defined names that have lost rows, in lower case.
    pub names: HashSet<String>,
}

impl Moves<'_> {
    /// The formula with the new numbers, and whether it still gives the same value. It stands in
    /// that sheet if it `is_own`, and `shift` columns and rows from where it was spelled.
    pub fn formula(&self, old: &str, is_own: bool, shift: [i64; 2]) -> (String, bool) {
        let (mut is_exact, mut is_by_place, mut reads_sheet) = (true, false, is_own);
        let new = TOKEN.replace_all(old, |token: &Captures| {
            let Some(word) = token.name("word").map(|it| it.as_str()) else {
                is_exact &= !is_own || token[0].starts_with('"');
                return token[0].to_owned();
            };
            let sheet =
                token.name("sheet").map(|it| it.as_str().trim_matches('\'').replace("''", "'"));
            // Several sheets at once may include it, and so may a reference that is made from text.
            is_exact &= !sheet.as_ref().is_some_and(|it| it.contains(':')) && word != "INDIRECT";
            let moves = sheet.map_or(is_own, |it| it.to_lowercase() == self.sheet.to_lowercase());
            reads_sheet |= moves;
            is_by_place |= token.name("call").is_some() && BY_PLACE.contains(&word);
            let ends = word.split(':').map(|end| End::read(end, shift)).collect::<Option<Vec<_>>>();
            let is_reference =
                |it: &Vec<End>| it.len() > 1 || it[0].column.is_some() && it[0].row.is_some();
            let Some(mut ends) = ends.filter(|it| is_reference(it) && token.name("call").is_none())
            else {
                let is_plain = word.parse::<f64>().is_ok() || ["TRUE", "FALSE"].contains(&word);
                is_exact &= !self.names.contains(&word.to_lowercase())
                    && (!moves || is_plain || token.name("call").is_some());
                return token[0].to_owned();
            };
            let (last, before) = (ends.len() - 1, &token[0][..token[0].len() - word.len()]);
            match ends[0].row.zip(ends[last].row) {
                _ if !moves => {}
                None => is_exact = false,
                Some((first, end)) => {
                    let new = self.numbering.of(first.1, end.1);
                    is_exact &= new.is_some_and(|it| it[1] - it[0] == end.1 - first.1);
                    // With the sheet's name before it, LibreOffice would show `#NAME?`.
                    let Some(new) = new else { return "#REF!".to_owned() };
                    (ends[0].row, ends[last].row) =
                        (Some((first.0, new[0])), Some((end.0, new[1])));
                }
            }
            before.to_owned() + &Vec::from_iter(ends.iter().map(End::spelled)).join(":")
        });
        (new.into_owned(), is_exact && !(is_by_place && reads_sheet))
    }

    /// The XML of a workbook with the ranges of its defined names moved, and nothing else changed.
    pub fn in_names(&self, workbook: &[u8]) -> Vec<u8> {
        let moved = |name: &regex::bytes::Captures| {
            let old = String::from_utf8_lossy(&name[2]);
            let new = self.formula(&unescape(&old).unwrap_or(old.clone()), false, [0; 2]).0;
            [&name[1], escape(new).as_bytes()].concat()
        };
        DEFINED_NAME.replace_all(workbook, moved).into_owned()
    }
}

/// Where a cell such as `B7` is, or zeros.
pub fn column_and_row(cell: &str) -> [u64; 2] {
    let end = End::read(cell, [0; 2]).and_then(|it| it.column.zip(it.row));
    end.map_or([0; 2], |(column, row)| [column.1, row.1])
}

/// One end of a reference. Its column and its row each say whether they are fixed with a `$`.
struct End {
    column: Option<(bool, u64)>,
    row: Option<(bool, u64)>,
}

impl End {
    fn read(text: &str, shift: [i64; 2]) -> Option<Self> {
        let groups = CELL.captures(text)?;
        let part = |mark: usize, number: Option<u64>, shift: i64| {
            let is_fixed = groups.get(mark).is_some_and(|it| !it.is_empty());
            number.map(|it| (is_fixed, it.saturating_add_signed(if is_fixed { 0 } else { shift })))
        };
        let column = groups.get(2).map(|it| column_of(it.as_str()) as u64);
        let row = groups.get(4).and_then(|it| it.as_str().parse().ok());
        Some(Self { column: part(1, column, shift[0]), row: part(3, row, shift[1]) })
    }

    fn spelled(&self) -> String {
        let mark = |is_fixed| if is_fixed { "$" } else { "" };
        let column = self.column.map(|(is_fixed, number)| {
            let steps = std::iter::successors(number.checked_sub(1), |it| (it / 26).checked_sub(1));
            let letters = Vec::from_iter(steps.map(|it| char::from(b'A' + (it % 26) as u8)));
            mark(is_fixed).to_owned() + &String::from_iter(letters.into_iter().rev())
        });
        let row = self.row.map(|(is_fixed, number)| format!("{}{number}", mark(is_fixed)));
        column.unwrap_or_default() + &row.unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_follow_their_rows() {
        // Row 3 is left out.
        let numbering = &Numbering::new([1..3, 4..99].into_iter());
        for (old, is_own, shift, new, is_exact) in [
            ("B5*$C$5+LOG10(2)&\"B5\"", true, [0, 0], "B4*$C$4+LOG10(2)&\"B5\"", true),
            ("Z2*$C2+Other!A9", true, [1, 3], "AA4*$C4+Other!B12", true),
            ("SUM(D2:D9)", true, [0, 0], "SUM(D2:D8)", false),
            ("B3+1", true, [0, 0], "#REF!+1", false),
            ("SUM(B:B)", true, [0, 0], "SUM(B:B)", false),
            ("MAX(T[price])", false, [0, 0], "MAX(T[price])", false),
            ("MAX(U[price])+OFFSET(A1,2,0)", false, [0, 0], "MAX(U[price])+OFFSET(A1,2,0)", true),
            ("OFFSET('It''s'!A1,9,0)", false, [0, 0], "OFFSET('It''s'!A1,9,0)", false),
            ("INDIRECT(A1)", false, [0, 0], "INDIRECT(A1)", false),
            ("SUM(Jan:Mar!D12)", false, [0, 0], "SUM(Jan:Mar!D12)", false),
            ("ROW()-1", true, [0, 0], "ROW()-1", false),
            (
                "A5+'It''s'!A5+SUM('it''s'!$5:$6)",
                false,
                [0, 0],
                "A5+'It''s'!A4+SUM('it''s'!$4:$5)",
                true,
            ),
        ] {
            let moves = Moves { sheet: "It's", body: 2..99, numbering, names: ["t".into()].into() };
            assert_eq!(moves.formula(old, is_own, shift), (new.to_owned(), is_exact));
        }
    }
}
