//! A sheet of an xlsx workbook. A row's line is its number there, and empty rows are blank lines.

mod dates;
mod formulas;
mod merges;
mod renumber;
mod rows;
mod saved;
mod workbook;

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use firstbad_search::rows::pieces::{Pieces, end_of, is_row, piece_of, rows_before};
use firstbad_verdict::Result;
use firstbad_verdict::text::{clipped, inline};

use self::formulas::Moves;
use self::merges::Heirs;
use self::renumber::Numbering;
use self::workbook::Entries;
pub(crate) use self::workbook::workbook_entry;
use crate::archive::Archive;
use crate::ascii::Ascii;
use crate::cursor::LONGEST_TEXT;
use crate::data::{Data, OrSignal};
use crate::delimited::Layout;
use crate::error::{MOST_TABLES, TableError, Unfit, damaged};
use crate::index::{Index, Record};
use crate::records::{About, Companions, Donor, ParseError, Place, Purpose, Records, Spans, least};
use crate::sink::{Chunk, Copier, Patches, Sink};
use crate::{Overrides, Source, xml};

/// The rows and the columns in which the header is looked for.
const SAMPLE: [usize; 2] = [60, 30];

/// Some units of the sheet, and their first line.
type Section = (Range<u64>, u64);

pub(crate) struct Sheet {
    index: Index,
    strings: Option<Arc<Index>>,
    archive: Archive,
    entries: Entries,
    about: About,
    /// The unit and the line at which the header ends, and those at which the footer starts.
    body: [(u64, u64); 2],
}

/// The sheets that have rows, or only the one that is `wanted`. Unless it `takes_all`, that is the
/// first by default.
pub(crate) fn read(
    (archive, entry): (&Archive, usize),
    wanted: Option<&str>,
    takes_all: bool,
    overrides: Overrides,
) -> Result<Vec<Sheet>> {
    let book = Arc::new(workbook::book(archive, entry)?);
    let is_wanted = |name: &str| wanted.is_none_or(|it| it.to_lowercase() == name.to_lowercase());
    let places = (0..book.names.len()).filter(|it| is_wanted(&book.names[*it]));
    let places = Vec::from_iter(places.take(if takes_all { MOST_TABLES } else { 1 }));
    let Some(&first) = places.first() else {
        let (wanted, names) = (wanted.unwrap_or_default().into(), book.names.clone());
        return Err(Unfit::NoSuchSheet { wanted, names }.of(&archive.name));
    };
    let refusal = |error| match error {
        ParseError::Io(error) => Err(error).or_signal("read", &archive.name),
        ParseError::Malformed(_, why) => Err(damaged(&archive.name, "xlsx", inline(&why))),
        ParseError::TooDeep => Err(damaged(&archive.name, "xlsx", "it is nested too deep")),
        ParseError::NoRecords(_) | ParseError::TooShort => {
            let (path, sheet) = (archive.name.clone(), book.names[first].clone());
            let other = book.names.iter().find(|it| **it != sheet && !takes_all).cloned();
            Err(TableError::ShortSheet { path, sheet, other }.into())
        }
    };
    let strings = book.strings.map(|entry| archive.unpack(entry)).transpose()?;
    let strings = match strings.map(|it| xml::index(Ascii::new(it)?, "si")) {
        None | Some(Err(ParseError::NoRecords(_))) => None,
        Some(Ok(strings)) => Some(Arc::new(strings)),
        Some(Err(error)) => return refusal(error),
    };
    let mut all = Vec::new();
    for place in places {
        let entries = workbook::entries(archive, &book, place)?;
        let data = archive.unpack(entries.sheet)?;
        match Sheet::new(data, strings.clone(), (archive.clone(), entries), overrides) {
            Err(error @ ParseError::Io(_)) => return refusal(error),
            Err(error @ ParseError::Malformed(..)) if place == first => return refusal(error),
            sheet => all.push(sheet),
        }
    }
    let has_rows = |it: &Result<Sheet, _>| it.as_ref().is_ok_and(|it| it.rows() > 0);
    if all.iter().any(has_rows) {
        return Ok(all.into_iter().filter(has_rows).flatten().collect());
    }
    all.swap_remove(0).map_or_else(refusal, |sheet| Ok(vec![sheet]))
}

impl Sheet {
    fn new(
        data: Data,
        strings: Option<Arc<Index>>,
        (archive, entries): (Archive, Entries),
        overrides: Overrides,
    ) -> Result<Self, ParseError> {
        let text = Ascii::new(data)?;
        let first = rows::start(&text)?;
        let index = Index::new(text, move |text, after| rows::walk(text, first, after, false))?;
        let rows_are = format!(" in the sheet \"{}\"", inline(&entries.name));
        let about = About { name: entries.name.clone(), rows_are, ..About::default() };
        let mut sheet = Self { index, strings, archive, entries, about, body: [(0, 0); 2] };

        let header = overrides.header_rows.map_or_else(|| sheet.find_header(), Ok)? as u64;
        let header = header.min(u32::MAX.into());
        let index = &mut sheet.index;
        let count = index.count();
        let above = least(count, |count| Ok(index.after(count + 1)?.last.state <= header))?;
        if count == 0 || overrides.footer_rows > count - above {
            return Err(ParseError::TooShort);
        }
        let start = index.after(above)?.last.end.max(first);
        let mut last = index.after(count - overrides.footer_rows)?.last;
        let mut next = rows::walk(&index.text, first, Some(last), true);
        while let Some(empty) = next()?.filter(|_| overrides.footer_rows == 0) {
            last = empty;
        }
        drop(next);
        index.margins = [above, overrides.footer_rows];
        sheet.body = [(start, header + 1), (last.end.max(start), last.state.max(header) + 1)];
        // A flaw around the rows would otherwise show only when a fragment is written.
        let (text, nothing) = (&sheet.index.text, Numbering::new(std::iter::empty()));
        for units in [0..start, sheet.body[1].0..text.size()] {
            nothing.copy(text, units, &mut |_| Ok(()))?;
        }
        // Up to the first gap, a row's line follows from its number.
        let is_gapless = |rows| Ok(sheet.record(rows + 1)?.state == header + 1 + rows as u64);
        let gapless = least(sheet.rows(), is_gapless)?;
        sheet.about.first_after_blank = (gapless < sheet.rows()).then_some(gapless + 1);
        sheet.about.overrides = Overrides { header_rows: Some(header as usize), ..overrides };
        let names = (above > 0).then(|| sheet.line(sheet.record(0)?, SAMPLE[1])).transpose()?;
        let place = sheet.entries.book.sheets.iter().position(|it| *it == sheet.entry());
        sheet.about.signature = Some(format!("{place:?} {names:?}"));
        Ok(sheet)
    }

    /// Its XML, and which entry that is.
    pub fn data(&self) -> &Data {
        &self.index.text.source
    }

    pub fn entry(&self) -> usize {
        self.entries.sheet
    }

    fn moves<'a>(&'a self, numbering: &'a Numbering) -> Moves<'a> {
        let (sheet, body) = (&self.entries.name, self.body[0].1..self.body[1].1);
        Moves { sheet, body, numbering, names: Default::default() }
    }

    /// Its comments and tables with the new numbers. One that is no XML stays as it is.
    fn companions(&self, numbering: &Numbering) -> Vec<(usize, Vec<u8>)> {
        let renumbered = |(entry, bytes): &(usize, Vec<u8>)| {
            Some((*entry, numbering.applied(&Ascii::new(&bytes[..]).ok()?)?))
        };
        self.entries.companions.iter().filter_map(renumbered).collect()
    }

    /// How many lines the title and the header take, by the rules for a delimited file.
    fn find_header(&mut self) -> io::Result<usize> {
        let (mut sketch, mut lines) = (String::new(), 0);
        for row in 1..=self.rows().min(SAMPLE[0]) {
            let record = self.record(row)?;
            let gap = (record.state - lines - 1).min(2 * SAMPLE[0] as u64);
            sketch += &format!("{}{}\n", "\n".repeat(gap as usize), self.line(record, SAMPLE[1])?);
            lines = record.state;
        }
        let overrides = Overrides { delimiter: Some(b','), ..Overrides::default() };
        let layout = Layout::detect(&sketch.as_bytes(), "", overrides)?;
        let About { name, rows_are, .. } = std::mem::take(&mut self.about);
        self.about = About { name, rows_are, ..layout.about() };
        Ok(layout.header_records.max(self.record(1)?.state as usize))
    }

    fn record(&self, row: usize) -> io::Result<Record> {
        Ok(self.index.after_row(row)?.last)
    }

    /// The first `most` cells of a row, as CSV.
    fn line(&self, record: Record, most: usize) -> io::Result<String> {
        let units = record.start..record.end;
        let shown_by = (self.strings.as_deref(), &self.entries.book.dates);
        let mut cells = rows::cells(&self.index.text, units, shown_by, most)?;
        for cell in cells.iter_mut().filter(|cell| cell.contains([',', '"', '\n', '\r'])) {
            *cell = format!("\"{}\"", cell.replace('"', "\"\""));
        }
        Ok(cells.join(","))
    }

    /// The unit and the line at which a piece begins.
    fn start(&self, piece: usize) -> io::Result<(u64, u64)> {
        let before = rows_before(piece);
        Ok(match is_row(piece) {
            true if before >= self.rows() => self.body[1],
            true => self.record(before + 1).map(|it| (it.start, it.state))?,
            false if before == 0 => self.body[0],
            false => self.record(before).map(|it| (it.end, it.state + 1))?,
        })
    }

    /// The units and the lines of the header, the pieces and the footer.
    fn sections(&self, pieces: &[Pieces]) -> io::Result<(Vec<Section>, Numbering)> {
        let body = pieces.iter().map(|run| Ok([self.start(run.start)?, self.start(run.end)?]));
        let footer = [self.body[1], (self.index.text.size(), u64::from(u32::MAX) + 2)];
        let all = [Ok([(0, 1), self.body[0]])].into_iter().chain(body).chain([Ok(footer)]);
        let all = all.collect::<io::Result<Vec<_>>>()?;
        let numbering = Numbering::new(all.iter().map(|[start, end]| start.1..end.1));
        Ok((all.iter().map(|[start, end]| (start.0..end.0, start.1)).collect(), numbering))
    }
}

impl Records for Sheet {
    fn rows(&self) -> usize {
        self.index.rows()
    }

    fn about(&self) -> About {
        let identity = format!("{} {} {}", self.about.rows_are, self.body[0].1, self.rows());
        About { identity, is_rewritten: true, ..self.about.clone() }
    }

    fn place(&self, piece: usize) -> io::Result<Place> {
        self.start(piece).map(|(unit, line)| Place { offset: self.index.text.offset(unit), line })
    }

    fn text(&self, piece: usize) -> io::Result<String> {
        if !is_row(piece) {
            return Ok(String::new());
        }
        let line = self.line(self.record(rows_before(piece) + 1)?, LONGEST_TEXT)?;
        // No text would make it a blank line.
        Ok(if line.is_empty() { "\"\"".to_owned() } else { clipped(&line, LONGEST_TEXT) })
    }

    fn select(&self, pieces: &[Pieces], to: Sink) -> io::Result<()> {
        let (text, (sections, numbering)) = (&self.index.text, self.sections(pieces)?);
        to(Chunk::Old(0..text.offset(0)))?;
        for (place, (units, line)) in sections.into_iter().enumerate() {
            if (1..=pieces.len()).contains(&place) && !numbering.moves(line) {
                to(Chunk::Old(text.bytes(units)))?;
            } else {
                numbering.copy(text, units, to)?;
            }
        }
        Ok(())
    }

    fn adapt(&self, pieces: &[Pieces], others: &mut Companions) -> io::Result<()> {
        let (numbering, book) = (self.sections(pieces)?.1, &self.entries.book);
        others.extend(self.companions(&numbering));
        if let Some(old) = &book.with_names {
            let workbook = others.entry(book.entry).or_insert_with(|| old.clone());
            *workbook = self.moves(&numbering).in_names(workbook);
        }
        Ok(())
    }

    fn save(
        &self,
        pieces: &[Pieces],
        purpose: Purpose,
        to: &mut dyn Write,
    ) -> Option<io::Result<()>> {
        let (store, old) = (&self.data().store, self.data());
        let mut write = || {
            let numbering = &self.sections(pieces)?.1;
            let mut new =
                store.keep(|file| Copier::write(old, file, |to| self.select(pieces, to)))?;
            // A row may fail for the very cell that it lacks.
            if purpose != Purpose::Repro
                && let heirs = Heirs::of(&self.index.text, numbering)?
                && !heirs.is_empty()
            {
                let text = Ascii::new(new.clone())?;
                new = store
                    .keep(|file| Copier::write(&new, file, |to| Ok(heirs.copy(&text, to)?)))?;
            }
            let edits = (self.moves(numbering), &self.companions(numbering)[..], purpose);
            saved::write((&self.archive, &self.entries), [old, &new], edits, to)
        };
        let is_whole = matches!(pieces, [all] if all.start == 0 && all.end >= end_of(self.rows()));
        (!is_whole).then(&mut write)
    }

    fn spans(&self, rows: Range<usize>) -> io::Result<Spans<'_>> {
        let bytes = |it: Record| self.index.text.bytes(it.start..it.end);
        Ok(Box::new(self.index.records(rows)?.map(move |it| it.map(bytes))))
    }

    fn stand_in(
        &self,
        pieces: &[Pieces],
        rows: Range<usize>,
        Donor { bytes: donor, line, .. }: Donor,
    ) -> io::Result<Patches<'_>> {
        let (text, numbering) = (&self.index.text, self.sections(pieces)?.1);
        let patch = move |own: Record| {
            let new = numbering.of(own.state, own.state).map_or(line, |it| it[0]);
            let donor =
                Numbering::of_one(line, new).applied(&Ascii::within(&donor[..], text.encoding));
            (text.bytes(own.start..own.end), donor.unwrap_or_default())
        };
        Ok(Box::new(self.index.records(rows)?.map(move |it| it.map(&patch))))
    }

    fn has_blank_before(&self, row: usize) -> io::Result<bool> {
        Ok(self.start(end_of(row - 1))?.1 < self.start(piece_of(row))?.1)
    }

    fn spelling(&self, value: &str) -> io::Result<String> {
        let inline = format!(">{}<", quick_xml::escape::partial_escape(value));
        let Some(strings) = &self.strings else { return Ok(inline) };
        let Some(at) = strings.text.finder(&inline).find(0..strings.text.size())? else {
            return Ok(inline);
        };
        let number = least(strings.count(), |count| Ok(strings.after(count + 1)?.last.end <= at))?;
        Ok(format!("t=\"s\"><v>{number}<"))
    }
}
