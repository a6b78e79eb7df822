//! Moves a sheet's rows up into the gaps of those left out, which a loader would see as empty rows.

use std::io::Write;
use std::ops::Range;

use quick_xml::events::Event;

use crate::Source;
use crate::ascii::Ascii;
use crate::records::ParseError;
use crate::sink::{Chunk, Sink};
use crate::tags::{Tag, Tags};

/// These elements go when their rows do, and their lists when they are empty.
const ATTACHED: [&str; 4] = ["hyperlink", "mergeCell", "comment", "threadedComment"];
const LISTS: [&str; 2] = ["hyperlinks", "mergeCells"];
const RANGES: [&str; 3] = ["dimension", "autoFilter", "table"];

/// The row numbers that stay, each run with how far it moves up.
pub struct Numbering(Vec<(Range<u64>, u64)>);

impl Numbering {
    /// `runs` ascend, from row 1 on.
    pub fn new(runs: impl Iterator<Item = Range<u64>>) -> Self {
        let mut next = 1;
        let moved = runs.filter(|run| !run.is_empty()).map(|run| {
            let shift = run.start.saturating_sub(next);
            next = run.end - shift;
            (run, shift)
        });
        Self(moved.collect())
    }

    /// For a row that takes the place of another, above or below.
    pub fn of_one(old: u64, new: u64) -> Self {
        Self(vec![(old..old + 1, old.wrapping_sub(new))])
    }

    /// The number that a row had.
    pub fn old(&self, new: u64) -> u64 {
        let run = self.0.get(self.0.partition_point(|(run, up)| run.end - up <= new));
        new + run.map_or(0, |it| it.1)
    }

    /// The new numbers of the first and the last row that stays of these.
    pub fn of(&self, first: u64, last: u64) -> Option<[u64; 2]> {
        let (low, up) = self.0.get(self.0.partition_point(|(run, _)| run.end <= first))?;
        let (high, further) = self.0[..self.0.partition_point(|it| it.0.start <= last)].last()?;
        let (first, last) = (first.max(low.start), last.min(high.end - 1));
        (first <= last).then(|| [first.wrapping_sub(*up), last.wrapping_sub(*further)])
    }

    pub fn moves(&self, row: u64) -> bool {
        self.of(row, row) != Some([row, row])
    }

    /// `7`, `B7` or `A1:C7` with the new numbers; `None` if none of its rows stays.
    fn reference(&self, old: &str) -> Option<String> {
        let ends = old.split_once(':').map_or([old; 2], |(first, last)| [first, last]);
        let columns = ends.map(|end| end.trim_end_matches(|c: char| c.is_ascii_digit()));
        let [Ok(first), Ok(last)] = [0, 1].map(|n| ends[n][columns[n].len()..].parse()) else {
            return Some(old.to_owned());
        };
        let rows = self.of(first, last)?;
        let ends = [0, 1].map(|n| format!("{}{}", columns[n], rows[n]));
        Some(ends[..1 + usize::from(old.contains(':'))].join(":"))
    }

    /// The new reference of a tag that has one, and the place of the old.
    fn renewed(&self, tag: &Tag) -> Option<(Option<String>, Range<u64>)> {
        let (old, place) = match tag.name() {
            "row" | "c" => tag.attribute("r"),
            name if ATTACHED.contains(&name) || RANGES.contains(&name) => tag.attribute("ref"),
            _ => None,
        }?;
        Some((self.reference(&old), place))
    }

    /// How many items stay of the list whose start tag ends where `units` start.
    fn staying<S: Source>(&self, text: &Ascii<S>, units: Range<u64>) -> Result<usize, ParseError> {
        let mut count = 0;
        Tags::new(text, units).leniently().pass_element(|tag| {
            let is_item = ATTACHED.contains(&tag.name());
            count += usize::from(is_item && self.renewed(tag).is_none_or(|it| it.0.is_some()));
            false
        })?;
        Ok(count)
    }

    /// These bytes of XML with the new numbers, unless they are none.
    pub fn applied(&self, text: &Ascii<&[u8]>) -> Option<Vec<u8>> {
        let bytes = text.source;
        let mut new = bytes[..text.offset(0) as usize].to_vec();
        let mut gather = |chunk: Chunk| match chunk {
            Chunk::Old(old) => new.write_all(&bytes[old.start as usize..old.end as usize]),
            Chunk::New(bytes) => new.write_all(bytes),
        };
        self.copy(text, 0..text.size(), &mut gather).ok()?;
        Some(new)
    }

    /// Copies `units`, with the new numbers.
    pub fn copy<S: Source>(
        &self,
        text: &Ascii<S>,
        units: Range<u64>,
        to: Sink,
    ) -> Result<(), ParseError> {
        let (mut tags, mut done) = (Tags::new(text, units.clone()).leniently(), units.start);
        // A sheet has one of each, which bounds the looking ahead.
        let mut lists = LISTS.to_vec();
        loop {
            let tag = tags.next()?;
            let (name, goes_on) = (tag.name(), matches!(tag.event, Event::Start(_)));
            let (goes, new) = if tag.event == Event::Eof {
                return Ok(to(Chunk::Old(text.bytes(done..units.end)))?);
            } else if goes_on && lists.contains(&name) {
                lists.retain(|list| *list != name);
                let count = self.staying(text, tag.units.end..units.end)?;
                (count == 0, tag.attribute("count").map(|(_, place)| (count.to_string(), place)))
            } else {
                match self.renewed(&tag) {
                    Some((None, _)) => (ATTACHED.contains(&name), None),
                    new => (false, new.and_then(|(new, place)| Some((new?, place)))),
                }
            };
            if goes {
                to(Chunk::Old(text.bytes(done..tag.units.start)))?;
                done = tags.end_of_element(goes_on)?;
            } else if let Some((new, place)) = new {
                to(Chunk::Old(text.bytes(done..place.start)))?;
                to(Chunk::New(&text.encoding.encode(&new)))?;
                done = place.end;
            }
        }
    }
}
