//! A lock in TOML that is a list of `[[package]]`, as those of uv, Poetry and Cargo are. Each entry
//! keeps its own text.

use firstbad_verdict::Result;
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

use crate::Lock;
use crate::messages::damaged;

const START: &str = "[[package]]";

pub struct Tables {
    /// What is before the packages and after them: as text, and as it reads.
    pub frame: Value,
    pub settings: DocumentMut,
    pub packages: Vec<(String, Table)>,
}

pub fn parse(file: &str, text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|why: toml_edit::TomlError| damaged(file, why.message()))
}

pub fn text<'a>(table: &'a Table, key: &str) -> &'a str {
    table.get(key).and_then(Item::as_str).unwrap_or_default()
}

/// The table or the value that `keys` lead to.
pub fn at<'a>(table: &'a Table, keys: &[&str]) -> Option<&'a Item> {
    keys[1..].iter().try_fold(table.get(keys[0])?, |item, key| item.get(key))
}

pub fn members(item: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    item.and_then(Item::as_table_like).into_iter().flat_map(|it| it.iter())
}

pub fn strings(item: Option<&Item>) -> impl Iterator<Item = &str> {
    item.and_then(Item::as_array).into_iter().flatten().filter_map(|it| it.as_str())
}

/// The one package of an entry's text.
pub fn package(file: &str, text: &str) -> Result<Table> {
    let tables = parse(file, text)?.remove("package").and_then(|it| it.into_array_of_tables().ok());
    tables
        .and_then(|it| it.into_iter().next())
        .ok_or_else(|| damaged(file, "an entry is no package"))
}

impl Tables {
    pub fn read(file: &str, text: &str) -> Result<Self> {
        let (mut ends, mut entries) = ([String::new(), String::new()], Vec::<[String; 2]>::new());
        let mut is_inside = false;
        for line in text.lines() {
            if line.trim_end() == START {
                entries.push(Default::default());
                is_inside = true;
            } else if line.starts_with('[') && !line.trim_start_matches('[').starts_with("package.")
            {
                is_inside = false;
            }
            // The lists of files are most of a lock, and say nothing that is needed here.
            let is_file = line.starts_with("    { url = ") || line.starts_with("    {file = ");
            match (entries.last_mut(), is_inside) {
                (Some(texts), true) => texts[..2 - usize::from(is_file)]
                    .iter_mut()
                    .for_each(|it| it.extend([line, "\n"])),
                (last, _) => ends[usize::from(last.is_some())].extend([line, "\n"]),
            }
        }
        let read = |[whole, short]: [String; 2]| {
            Ok((whole.trim_end().to_owned() + "\n", package(file, &short)?))
        };
        let packages = entries.into_iter().map(read).collect::<Result<_>>()?;
        Ok(Self { settings: parse(file, &ends.concat())?, frame: json!(ends), packages })
    }
}

/// What is before the packages of `lock`, and after them.
pub fn frame(lock: &Lock) -> [&str; 2] {
    [0, 1].map(|it| lock.frame[it].as_str().unwrap_or_default())
}

/// The file, of entries with the names that they are sorted by.
pub fn write([head, tail]: [&str; 2], mut entries: Vec<(&str, String)>) -> String {
    entries.sort();
    let entries = entries.iter().map(|it| &*it.1).chain((!tail.is_empty()).then_some(tail));
    head.to_owned() + &Vec::from_iter(entries).join("\n")
}
