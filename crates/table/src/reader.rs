//! From one file's bytes to its tables: its packing, its kind, and the ways to read that.

use std::io;
use std::path::Path;
use std::sync::Arc;

use firstbad_verdict::Result;

use crate::archive::Archive;
use crate::ascii::Ascii;
use crate::cursor::Cursor;
use crate::data::{Data, OrSignal};
use crate::delimited::Layout;
use crate::error::{TableError, Unfit, Unread};
use crate::foreign::binary;
use crate::index::{Index, Text};
use crate::multiline::{self, Format};
use crate::outline::Outline;
use crate::packing::Codec;
use crate::part::{Packing, Part};
use crate::records::{About, ParseError, Readings};
use crate::tarball::is_tar;
use crate::{
    Encoding, Kind, Overrides, Reading, Source, Table, TableWarning, foreign_format, sheet,
};

const SIGNATURE_BYTES: u64 = 4096;

/// A file with one layer of packing taken off.
pub(crate) enum Unpacked {
    /// With the name by which its kind is told.
    Plain(Data, Packing, String),
    /// With the entry that lists its sheets.
    Workbook(Archive, usize),
    Zip(Archive),
    Tar(Data, Option<Codec>),
}

/// `path` is the user's name for `data`.
pub(crate) fn unpack(data: Data, path: &Path) -> Result<Unpacked> {
    let start = start_of(&data, path)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if start.starts_with(b"PK\x03\x04") {
        let archive = Archive::open(data, path)?;
        if let Some(entry) = sheet::workbook_entry(&archive) {
            return Ok(Unpacked::Workbook(archive, entry));
        }
        let Some(entry) = archive.only_file()? else { return Ok(Unpacked::Zip(archive)) };
        let name = archive.entries[entry].clone();
        return Ok(Unpacked::Plain(archive.unpack(entry)?, Packing::Zip(archive, entry), name));
    }
    let codec = Codec::of(&start);
    let plain = codec.map_or(Ok(data.clone()), |it| it.unpack(&data, path))?;
    let name = codec.and(Codec::plain_name(&name)).unwrap_or(&name).to_owned();
    Ok(match is_tar(&start_of(&plain, path)?) {
        true => Unpacked::Tar(plain, codec),
        false => Unpacked::Plain(plain, codec.map_or(Packing::None, Packing::Stream), name),
    })
}

fn start_of(data: &Data, path: &Path) -> Result<Vec<u8>> {
    data.bytes_at(0, SIGNATURE_BYTES).or_signal("read", path)
}

/// Reads one file.
pub(crate) struct Reader<'a> {
    /// The user's name for it.
    pub path: &'a Path,
    pub reading: &'a Reading,
    /// Other files are beside it, so JSON, XML or SQL without records is kept whole.
    pub has_others: bool,
}

impl Reader<'_> {
    /// The ways to cut it into tables, the likeliest first. A file that holds nothing has none.
    pub fn read(&self, file: Unpacked) -> Result<Vec<Vec<Part>>, Unread> {
        let (data, packing, name) = match file {
            Unpacked::Plain(data, packing, name) => (data, packing, name),
            Unpacked::Workbook(archive, entry) => return Ok(vec![self.sheets(&archive, entry)?]),
            Unpacked::Zip(_) | Unpacked::Tar(..) => {
                return Err(Unfit::InnerArchive.of(self.path).into());
            }
        };
        let (start, Reading { recognises, kind, overrides, .. }) =
            (start_of(&data, self.path)?, self.reading);
        let is_guessed = *recognises && kind.is_none() && !overrides.lines;
        if let Some(foreign) = foreign_format(&start).or(binary(&start).filter(|_| is_guessed)) {
            return Err(foreign.of(self.path).into());
        }
        let text = Ascii::new(data).or_signal("read", self.path)?;
        if is_blank(&text).or_signal("read", self.path)? {
            return Ok(Vec::new());
        }
        let mut all = self.of_text(text, &name)?;
        if !recognises {
            // Only the proof can choose, so without it the longest table is taken.
            let longest = all.swap_remove(0).into_iter().rev().max_by_key(|it| it.records.rows());
            all = vec![Vec::from_iter(longest)];
        }
        for part in all.iter_mut().flatten() {
            (part.packing, part.name) = (packing.clone(), name.clone());
        }
        Ok(all)
    }

    fn sheets(&self, archive: &Archive, entry: usize) -> Result<Vec<Part>> {
        let Reading { table, recognises, overrides, .. } = self.reading;
        let sheets = sheet::read((archive, entry), table.as_deref(), *recognises, *overrides)?;
        let settled = |sheet| {
            let part = sheet_part(archive, sheet);
            match self.without_header(&part.about.warnings) {
                Some((own, usual)) => {
                    reread(&part, own).map(|it| self.with_rivals(it, Some(usual)))
                }
                None => Ok(self.with_rivals(part, None)),
            }
        };
        sheets.into_iter().map(settled).collect()
    }

    fn of_text(&self, text: Text, name: &str) -> Result<Vec<Vec<Part>>, Unread> {
        let (Self { path, reading, .. }, data) = (self, &text.source);
        let (seems, is_json_lines) = Kind::of(name, &text).or_signal("read", path)?;
        let (overrides, table) = (reading.overrides, reading.table.as_deref());
        let parts = |all: Readings| {
            let part = |records| Part::new(data.clone(), Packing::None, records);
            Ok(all.into_iter().map(|it| it.into_iter().map(part).collect()).collect())
        };
        let refuse = |why: Unfit| Err(why.of(path).into());
        let as_lines = |warning| self.lines(data, name, warning);
        // Whoever says how to read its lines wants lines.
        let wants_lines = overrides != Overrides::default() && table.is_none();
        let kind = match reading.kind {
            Some(kind) => kind,
            None if reading.record.is_some() || wants_lines => Kind::Csv,
            None if seems == Kind::Csv || reading.recognises || table.is_some() => seems,
            None => {
                let warning = TableWarning::LooksLike { kind: seems, is_one_row: is_json_lines };
                return Ok(vec![vec![as_lines(Some(warning))?]]);
            }
        };
        let is_guessed = reading.kind.is_none() && (reading.recognises || table.is_some());
        let extension = name.rsplit_once('.').map_or(String::new(), |it| it.1.to_lowercase());
        let read = match &reading.record {
            Some(first) => multiline::typed(text.clone(), first, overrides.margins()),
            None if kind != Kind::Csv => {
                kind.read(text.clone(), reading, is_json_lines && is_guessed)
            }
            None => match Format::of(&extension, &text).or_signal("read", path)? {
                Some(format) if is_guessed && !wants_lines && !is_json_lines => {
                    format.read(text.clone(), table)
                }
                _ if table.is_some() => return refuse(Unfit::TableOfLines),
                _ => return Ok(vec![vec![as_lines(None)?]]),
            },
        };
        let why = match (read, table) {
            (Ok(all), _) => return parts(all),
            (Err(ParseError::Io(error)), _) => return Ok(Err(error).or_signal("read", path)?),
            (Err(ParseError::TooDeep), _) => return refuse(Unfit::TooDeep),
            (Err(ParseError::TooShort), _) => return refuse(Unfit::ShorterThanMargins),
            (Err(ParseError::NoRecords(_)), _) if self.has_others && !is_json_lines => {
                let index = Index::new(text.clone(), |_, _| Box::new(|| Ok(None)));
                let index = index.map_err(io::Error::from).or_signal("read", path)?;
                return parts(vec![vec![Arc::new(Outline::new(index, About::default()))]]);
            }
            (Err(ParseError::NoRecords(_)), _) if reading.record.is_some() => {
                return refuse(Unfit::NoFirstLine);
            }
            (Err(ParseError::NoRecords(names)), Some(wanted)) => {
                return refuse(Unfit::NoSuchTable { kind, wanted: wanted.into(), names });
            }
            (Err(ParseError::NoRecords(_)), None) => Unfit::NoRecords(kind),
            (Err(ParseError::Malformed(unit, why)), _) => {
                kind.malformed(&text, unit, why).or_signal("read", path)?
            }
        };
        let flaw = TableError::Unfit(path.into(), why.clone());
        if reading.kind.is_some() {
            return Err(Unread::Malformed(flaw));
        }
        let flaw = (!is_json_lines && matches!(why, Unfit::Malformed { .. })).then_some(flaw);
        let part = as_lines((!is_json_lines).then_some(TableWarning::ReadAsLines(why)))?;
        Ok(vec![vec![Part { about: About { flaw, ..part.about }, ..part }]])
    }

    /// What a header or a quote looks like says nothing in a file that has a `warning` of its own.
    fn lines(&self, data: &Data, name: &str, warning: Option<TableWarning>) -> Result<Part> {
        let own = self.reading.overrides;
        let layout = Layout::detect(data, name, own).or_signal("read", self.path)?;
        let headless = self.without_header(&layout.warnings).filter(|_| warning.is_none());
        let mut part = delimited(data, self.path, name, headless.map_or(own, |it| it.0))?;
        if let Some(warning) = warning {
            part.about =
                About { warnings: vec![warning], rivals: Vec::new(), headless: None, ..part.about };
            return Ok(part);
        }
        Ok(self.with_rivals(part, headless.map(|it| it.1)))
    }

    /// A header that looks like a row is first taken as one. Gives that reading, and the usual one.
    fn without_header(&self, warnings: &[TableWarning]) -> Option<(Overrides, Overrides)> {
        let with = |rows| Overrides { header_rows: Some(rows), ..self.reading.overrides };
        warnings.iter().filter(|_| self.reading.recognises).find_map(|it| match it {
            TableWarning::NoHeader(title) => Some((with(*title), with(title + 1))),
            _ => None,
        })
    }

    /// Under the proof, the readings that its warnings name take their place, beside `another`.
    fn with_rivals(&self, mut part: Part, another: Option<Overrides>) -> Part {
        let About { warnings, rivals, overrides, .. } = &mut part.about;
        rivals.extend(another);
        warnings.retain(|it| {
            let named = it.rivals(*overrides).filter(|_| self.reading.recognises);
            named.map(|named| rivals.extend(named)).is_none()
        });
        rivals.sort_by_key(|it| it.header_rows);
        rivals.dedup();
        part
    }
}

fn sheet_part(archive: &Archive, sheet: sheet::Sheet) -> Part {
    Part::new(sheet.data().clone(), Packing::Zip(archive.clone(), sheet.entry()), Arc::new(sheet))
}

fn delimited(data: &Data, path: &Path, name: &str, overrides: Overrides) -> Result<Part> {
    let table = Table::read(data.clone(), name, overrides).or_signal("read", path)?;
    Ok(Part::new(data.clone(), Packing::None, Arc::new(table.map_err(|unfit| unfit.of(path))?)))
}

/// The same sheet or the same lines, read with other overrides.
pub(crate) fn reread(part: &Part, overrides: Overrides) -> Result<Part> {
    let new = match &part.packing {
        Packing::Zip(archive, _) if part.about.is_rewritten => sheet_in(archive, part, overrides)?,
        _ => delimited(&part.data, &part.data.path, &part.name, overrides)?,
    };
    Ok(Part { records: new.records, about: new.about, data: new.data, ..part.clone() })
}

/// The sheet that has the name of `part`'s, in this version of its workbook.
pub(crate) fn sheet_in(archive: &Archive, part: &Part, overrides: Overrides) -> Result<Part> {
    let entry = sheet::workbook_entry(archive).ok_or_else(|| Unfit::Changed.of(&archive.name))?;
    let mut sheets = sheet::read((archive, entry), Some(&part.about.name), false, overrides)?;
    Ok(sheet_part(archive, sheets.swap_remove(0)))
}

/// Whether it has nothing but line ends after its BOM.
fn is_blank(text: &Text) -> io::Result<bool> {
    let end = Cursor::new(text, Encoding::Bytes).until(0, |unit| !b"\r\n".contains(&unit))?;
    Ok(text.offset(end) == text.source.size())
}
