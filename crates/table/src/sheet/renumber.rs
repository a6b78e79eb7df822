//! Moves a sheet's rows up into the gaps of those left out, which a loader would see as empty rows.

use std::io;
use std::ops::Range;

use quick_xml::events::Event;

use crate::Source;
use crate::ascii::Ascii;
use crate::sink::Sink;
use crate::tags::Tags;

/// These elements go when their rows do, and their lists when they are empty.
const ATTACHED: [&str; 3] = ["hyperlink", "mergeCell", "comment"];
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

    /// The new numbers of the first and the last row that stays of these.
    fn of(&self, first: u64, last: u64) -> Option<[u64; 2]> {
        let (low, up) = self.0.get(self.0.partition_point(|(run, _)| run.end <= first))?;
        let (high, further) = self.0[..self.0.partition_point(|it| it.0.start <= last)].last()?;
        let (first, last) = (first.max(low.start), last.min(high.end - 1));
        (first <= last).then(|| [first - up, last - further])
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

    /// Copies `units`, with the new numbers.
    pub fn copy<S: Source>(
        &self,
        text: &Ascii<S>,
        units: Range<u64>,
        to: &mut dyn Sink,
    ) -> io::Result<()> {
        let (mut tags, mut done) = (Tags::new(text, units.clone()).leniently(), units.start);
        // Where a list starts that has kept nothing so far.
        let mut list = None::<Range<u64>>;
        loop {
            let tag = tags.next()?;
            let (name, Range { start, end }) = (tag.name(), tag.units.clone());
            let is_attached = ATTACHED.contains(&name);
            let old = match name {
                "row" | "c" => tag.attribute("r"),
                _ if is_attached || RANGES.contains(&name) => tag.attribute("ref"),
                _ => None,
            };
            match (&tag.event, old.map(|(old, place)| (self.reference(&old), place))) {
                (Event::Eof, _) => return to.copy(text.bytes(done..units.end)),
                (Event::Start(_), _) if LISTS.contains(&name) => {
                    to.copy(text.bytes(done..start))?;
                    (list, done) = (Some(start..end), end);
                }
                (Event::End(_), _) if list.take().is_some() => done = end,
                (_, Some((None, _))) if is_attached => {
                    if matches!(tag.event, Event::Start(_)) {
                        tags.pass_element(|_| false)?;
                    }
                    to.copy(text.bytes(done..if list.is_some() { done } else { start }))?;
                    done = tags.position();
                }
                (_, new) => {
                    list.take().map_or(Ok(()), |start| to.copy(text.bytes(start)))?;
                    if let Some((Some(new), place)) = new {
                        to.copy(text.bytes(done..place.start))?;
                        to.put(&text.encoding.encode(&new))?;
                        done = place.end;
                    }
                }
            }
        }
    }
}

/// Gathers a selection of bytes that are in memory.
pub struct Gatherer<'a>(pub &'a [u8], pub Vec<u8>);

impl Sink for Gatherer<'_> {
    fn copy(&mut self, bytes: Range<u64>) -> io::Result<()> {
        self.put(&self.0[bytes.start as usize..bytes.end as usize])
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.1.extend(bytes);
        Ok(())
    }
}
