//! A SQL dump: a row is a tuple of an `INSERT`, or a line of `COPY` data.

mod lexer;
mod statements;

use firstbad_cli::text::inline;

use self::statements::Statements;
use crate::Source;
use crate::index::{Index, Record, Syntax, Text, Walk};
use crate::outline::Outline;
use crate::records::{About, Misread};

const HEAD: u64 = 64 << 10;

pub(crate) fn read(text: Text, table: Option<&str>) -> Result<Outline, Misread> {
    let head = String::from_utf8_lossy(&text.bytes_at(0, HEAD)?).to_lowercase();
    let first = |signs: &[&str]| signs.iter().filter_map(|sign| head.find(sign)).min();
    let mysql = first(&["-- mysql", "-- mariadb", "/*!", "/*m!", "engine=", "`"]);
    let standard = first(&["pragma ", "begin transaction", "postgresql", "standard_conforming"]);
    let is_mysql = mysql.is_some_and(|at| standard.is_none_or(|other| at < other));

    let wanted = table.map(|name| text.spell(name).to_ascii_uppercase());
    let read = |is_mysql| Index::new(text.clone(), Dump { is_mysql, wanted: wanted.clone() });
    // Few strings make sense both with and without escapes, so a wrong guess shows.
    let index = read(is_mysql).or_else(|first| match (&first, read(!is_mysql)) {
        (Misread::Malformed(at, _), Err(Misread::Malformed(further, why))) if further > *at => {
            Err(Misread::Malformed(further, why))
        }
        (_, second) => second.or(Err(first)),
    })?;
    let of_table = table.map(|name| format!(" for {}", inline(name))).unwrap_or_default();
    let rows_are = format!(": the tuples of its INSERT and COPY statements{of_table}");
    Ok(Outline::new(index, About { rows_are, checks_keys_last: true, ..About::default() }))
}

struct Dump {
    is_mysql: bool,
    /// The one table whose tuples are rows, in upper case.
    wanted: Option<Vec<u8>>,
}

impl Syntax for Dump {
    fn walk<'a>(&'a self, text: &'a Text, mut last: Option<Record>) -> Walk<'a> {
        let lexer = lexer::Lexer::new(text, last.map_or(0, |last| last.close), self.is_mysql);
        let mut statements = Statements { lexer, wanted: self.wanted.as_deref() };
        Box::new(move || {
            last = statements.record_after(last)?;
            Ok(last)
        })
    }
}
