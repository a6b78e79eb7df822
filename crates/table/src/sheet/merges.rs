//! A merged cell has its value in its top row. Where that row is gone, the next one takes it over.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use quick_xml::events::Event;
use regex::Regex;

use super::formulas::column_and_row;
use super::renumber::Numbering;
use crate::Source;
use crate::ascii::Ascii;
use crate::data::Data;
use crate::records::ParseError;
use crate::sink::{Chunk, Sink};
use crate::tags::{Tag, Tags};

static FORMULA: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<(\w+:)?f\b[^>]*(/>|>[^<]*</(\w+:)?f>)").expect("the pattern is ours")
});

/// The XML of the cells that are taken over, by their new rows and their columns.
pub struct Heirs(HashMap<u64, BTreeMap<u64, Vec<u8>>>);

fn place(tag: &Tag) -> String {
    tag.attribute("r").map(|it| it.0).unwrap_or_default()
}

impl Heirs {
    pub fn of(old: &Ascii<Data>, numbering: &Numbering) -> Result<Self, ParseError> {
        let (mut tops, mut heirs) = (HashMap::new(), Self(HashMap::new()));
        let mut tags = Tags::new(old, 0..old.size()).leniently();
        while let Some(tag) = tags.next_if_any()? {
            if tag.name() == "mergeCell"
                && let Some((range, _)) = tag.attribute("ref")
                && let Some(corners) = range.split_once(':')
                && let [top, last] = [corners.0, corners.1].map(column_and_row)
                && numbering.of(top[1], top[1]).is_none()
            {
                tops.extend(numbering.of(top[1], last[1]).map(|rows| (top, rows[0])));
            }
        }
        let mut tags = Tags::new(old, 0..old.size()).leniently();
        while !tops.is_empty()
            && let Some(tag) = tags.next_if_any()?
        {
            let [column, row] = column_and_row(&place(&tag));
            if tag.name() == "c"
                && let Some(new) = tops.remove(&[column, row])
            {
                let (start, goes_on) = (tag.units.start, matches!(tag.event, Event::Start(_)));
                let cell = old.encoding.decode(&old.real(start..tags.end_of_element(goes_on)?)?);
                let cell = old.encoding.encode(&FORMULA.replace(&cell, "")).to_vec();
                let moved =
                    Numbering::of_one(row, new).applied(&Ascii::within(&cell, old.encoding));
                heirs.0.entry(new).or_default().extend(moved.map(|it| (column, it)));
            }
        }
        Ok(heirs)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Copies the `new` sheet with those cells in their places.
    pub fn copy(mut self, new: &Ascii<Data>, to: Sink) -> Result<(), ParseError> {
        let (mut tags, mut due, mut done) = (Tags::new(new, 0..new.size()), BTreeMap::new(), 0);
        while let Some(tag) = tags.next_if_any()? {
            let (start, goes_on) = (tag.units.start, matches!(tag.event, Event::Start(_)));
            let (column, units) = match (tag.name(), &tag.event) {
                ("row", _) => {
                    let row = place(&tag).parse().ok().filter(|_| goes_on);
                    due = row.and_then(|it| self.0.remove(&it)).unwrap_or_default();
                    continue;
                }
                ("c", _) => (column_and_row(&place(&tag))[0], start..tags.end_of_element(goes_on)?),
                (_, Event::End(_)) => (u64::MAX, start..start),
                _ => continue,
            };
            while let Some(heir) = due.first_entry().filter(|it| *it.key() <= column) {
                let own = new.bytes(units.clone());
                to(Chunk::Old(done..own.start))?;
                done = if *heir.key() == column { own.end } else { own.start };
                to(Chunk::New(&heir.remove()))?;
            }
        }
        Ok(to(Chunk::Old(done..new.source.size()))?)
    }
}
