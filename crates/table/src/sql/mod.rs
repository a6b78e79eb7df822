//! A SQL dump: a row is a tuple of an `INSERT`, or a line of `COPY` data.

mod lexer;
mod statements;

use std::sync::LazyLock;

use firstbad_verdict::text::inline;
use regex::bytes::Regex;

use self::lexer::{Dialect, Lexer};
use self::statements::Statements;
use crate::Source;
use crate::index::{Index, Text};
use crate::outline::Outline;
use crate::records::{About, ParseError};

const HEAD: u64 = 64 << 10;
/// The dialect whose sign comes first in the head is tried first.
const SIGNS: [(Dialect, &[&str]); 4] = [
    (Dialect::Postgres, &["postgresql", "standard_conforming"]),
    (Dialect::Mysql, &["-- mysql", "-- mariadb", "/*!", "/*m!", "engine=", "`"]),
    (Dialect::Sqlite, &["pragma ", "begin transaction"]),
    (Dialect::SqlServer, &["[dbo]."]),
];

/// MySQL runs what is in `/*! */`. The data of a `COPY` that is kept whole has no comments.
static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let others = r#"(?i:from stdin)\b.*?(?:\n\\\.|\z)|'[^']*'|"[^"]*""#;
    Regex::new(&format!(r"(?s-u){others}|(--[^\r\n]*|/\*[^!M].*?\*/)"))
        .expect("the pattern is ours")
});

pub(crate) fn read(
    text: Text,
    table: Option<&str>,
    margins: [usize; 2],
) -> Result<Outline, ParseError> {
    let head = String::from_utf8_lossy(&text.bytes_at(0, HEAD)?).to_lowercase();
    let mut signs = SIGNS;
    signs.sort_by_cached_key(|(_, signs)| {
        signs.iter().filter_map(|sign| head.find(sign)).min().unwrap_or(usize::MAX)
    });

    let has_batches = head.lines().any(|line| line.trim_end() == "go");
    let first = has_batches.then_some(Dialect::SqlServer);
    let dialects = Vec::from_iter(first.into_iter().chain(signs.map(|it| it.0)));

    let wanted = table.map(|name| text.spell(name).to_ascii_uppercase());
    let read = |dialect| {
        let wanted = wanted.clone();
        Index::new(text.clone(), move |text, mut last| {
            let lexer = Lexer::new(text, last.map_or(0, |last| last.close), dialect);
            let mut statements = Statements { lexer, wanted: wanted.clone() };
            Box::new(move || statements.record_after(last).inspect(|found| last = *found))
        })
    };
    // Few dumps make sense in two dialects that read them differently, so a wrong guess shows.
    let mut index = read(dialects[0]);
    for dialect in &dialects[1..] {
        if let Err(ParseError::Malformed(at, _)) = index {
            match read(*dialect) {
                Err(ParseError::Malformed(earlier, _)) if earlier <= at => {}
                other => index = other,
            }
        }
    }
    let index = index?.within(margins)?;
    let of_table = table.map(|name| format!(" for {}", inline(name))).unwrap_or_default();
    let rows_are = format!(": the tuples of its INSERT and COPY statements{of_table}");
    let about =
        About { rows_are, is_dump: true, signature: Some(String::new()), ..About::default() };
    Ok(Outline { comment: Some(&COMMENT), ..Outline::new(index, about) })
}
