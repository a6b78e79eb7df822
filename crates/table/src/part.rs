//! One file: its packing, and the records of what is inside.

use std::io::{self, Write};
use std::path::Path;

use firstbad_search::rows::pieces::Pieces;
use firstbad_verdict::{Error, Result};

use crate::archive::Archive;
use crate::ascii::Ascii;
use crate::cells::Cells;
use crate::cursor::Cursor;
use crate::data::{Data, OrSignal, Store};
use crate::index::{Hollow, Index};
use crate::outline::Outline;
use crate::packing::{Codec, Effort};
use crate::records::{About, DEEPEST, Misread, Records};
use crate::sink::{Copier, Patched, Sink};
use crate::{Encoding, Kind, Reading, Source, Table, Unfit, foreign_format, sheet};

const SIGNATURE_BYTES: u64 = 4096;

/// Why an input has no rows to search.
#[derive(Debug)]
pub enum Unread {
    Refused(Error),
    /// It is not of the kind that was asked for. That is an answer, in these words.
    Malformed(String),
}

impl From<Error> for Unread {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

#[derive(Clone)]
pub(crate) enum Packing {
    None,
    Stream(Codec),
    /// As this entry.
    Zip(Archive, usize),
}

pub(crate) struct Part {
    /// After decompression.
    pub data: Data,
    pub packing: Packing,
    pub records: Box<dyn Records>,
    pub about: About,
    /// The name by which its kind was recognised, if that is JSON, XML or SQL.
    recognised_as: Option<String>,
}

impl Part {
    /// `path` is the user's name for `data`. Gives `None` for a file that holds nothing.
    /// If it `has_others` beside it, JSON, XML or SQL without records is kept whole.
    pub fn read(
        data: Data,
        path: &Path,
        store: &Store,
        reading: &Reading,
        has_others: bool,
    ) -> Result<Option<Self>, Unread> {
        let start_of = |data: &Data| data.bytes_at(0, SIGNATURE_BYTES).or_signal("read", path);
        let start = start_of(&data)?;
        let mut name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let (data, packing) = if let Some(codec) = Codec::of(&start) {
            name = Codec::plain_name(&name).unwrap_or(&name).to_owned();
            (codec.unpack(&data, path, store)?, Packing::Stream(codec))
        } else if Archive::is_one(&start) {
            let archive = Archive::open(data, path)?;
            if sheet::is_workbook(&archive) {
                let (sheet, data, entry) =
                    sheet::read(&archive, store, reading.table.as_deref(), reading.overrides)?;
                return Ok(Some(Self::new(data, Packing::Zip(archive, entry), sheet)));
            }
            let entry = archive.only_file()?;
            name.clone_from(&archive.entries[entry]);
            (archive.unpack(entry, store)?, Packing::Zip(archive, entry))
        } else {
            (data, Packing::None)
        };
        if let Some((what, advice)) = foreign_format(&start_of(&data)?) {
            return Err(refusal(
                path,
                format!("is {what}, which cannot be cut into rows; {advice}"),
            ));
        } else if is_blank(&data).or_signal("read", path)? {
            return Ok(None);
        }
        let part = Self::of_text(data, path, name, reading, has_others)?;
        Ok(Some(Self { packing, ..part }))
    }

    fn new(data: Data, packing: Packing, records: impl Records + 'static) -> Self {
        let (about, records) = (records.about(), Box::new(records));
        Self { data, packing, records, about, recognised_as: None }
    }

    fn of_text(
        data: Data,
        path: &Path,
        name: String,
        reading: &Reading,
        has_others: bool,
    ) -> Result<Self, Unread> {
        let text = Ascii::new(data.clone()).or_signal("read", path)?;
        let (seems, is_json_lines) = Kind::of(&name, &text).or_signal("read", path)?;
        let (overrides, table) = (reading.overrides, reading.table.as_deref());
        // Whoever says how to read its lines wants lines.
        let wants_lines = overrides.lines
            || overrides.delimiter.or(overrides.escape).is_some()
            || overrides.header_rows.is_some()
            || overrides.footer_rows > 0;
        let is_recognised = reading.recognises && (!is_json_lines || reading.opens_lone_object);
        let kind = match reading.kind {
            Some(kind) => kind,
            None if wants_lines && table.is_none() => Kind::Csv,
            None if seems == Kind::Csv || is_recognised || table.is_some() => seems,
            None => {
                let (kind, word) = (seems.name(), seems.word());
                let how = if is_json_lines { "as one row of JSON Lines" } else { "as lines" };
                let warning = format!(
                    "the file looks like {kind}, but is read {how}; --records {word} cuts it into \
                     its records"
                );
                return Self::delimited(data, path, &name, reading, Some(warning));
            }
        };
        if kind == Kind::Csv && table.is_some() {
            return Err(refusal(path, "is read as lines, which have no --table to pick".into()));
        } else if kind == Kind::Csv {
            return Self::delimited(data, path, &name, reading, None);
        }
        let mut flaw = None;
        let why = match kind.read(text.clone(), table) {
            Ok(mut outline) => {
                outline.margins = [overrides.header_rows.unwrap_or(0), overrides.footer_rows];
                if outline.margins[0].saturating_add(outline.margins[1]) > outline.index.count() {
                    let why = "has too few records; lower --header-rows or --footer-rows";
                    return Err(refusal(path, why.into()));
                }
                let recognised_as = reading.kind.is_none().then_some(name);
                return Ok(Self { recognised_as, ..Self::new(data, Packing::None, outline) });
            }
            Err(Misread::Io(error)) => return Ok(Err(error).or_signal("read", path)?),
            Err(Misread::TooDeep) => {
                let why = format!("is nested more than {DEEPEST} deep, which is the limit");
                return Err(refusal(path, format!("{why}; --lines reads it as lines")));
            }
            Err(Misread::NoRecords(_)) if has_others && !is_json_lines => {
                let index = Index::new(text, Hollow).map_err(io::Error::from);
                let outline = Outline::new(index.or_signal("read", path)?, About::default());
                return Ok(Self::new(data, Packing::None, outline));
            }
            Err(Misread::NoRecords(others)) if table.is_some() => {
                return Err(refusal(path, kind.without_records(table, &others)));
            }
            Err(Misread::NoRecords(_)) => kind.without_records(None, &[]),
            Err(Misread::Malformed(unit, why)) => {
                let why = kind.malformed(&text, unit, &why).or_signal("read", path)?;
                flaw = (!is_json_lines).then(|| format!("{} {why}", path.display()));
                why
            }
        };
        if reading.kind.is_some() {
            return Err(Unread::Malformed(format!("{} {why}", path.display())));
        }
        let warning = format!("the file {why}, so it is read as lines");
        let warning = Some(warning).filter(|_| !is_json_lines);
        let mut part = Self::delimited(data, path, &name, reading, warning)?;
        part.about.flaw = flaw;
        Ok(part)
    }

    fn delimited(
        data: Data,
        path: &Path,
        name: &str,
        reading: &Reading,
        warning: Option<String>,
    ) -> Result<Self, Unread> {
        let table =
            Table::read(data.clone(), name, reading.overrides).or_else(|unfit| match unfit {
                Unfit::Io(error) => Ok(Err(error).or_signal("read", path)?),
                Unfit::Because(why) => Err(refusal(path, why)),
            })?;
        let mut part = Self::new(data, Packing::None, table);
        // What a header or a quote looks like in such a file says nothing.
        part.about.warnings = warning.map_or(part.about.warnings, |it| vec![it]);
        Ok(part)
    }

    /// The same read as lines, if it was only recognised as something else.
    pub fn as_lines(&self, path: &Path, reading: &Reading) -> Option<Self> {
        let name = self.recognised_as.as_ref()?;
        let lines = Self::delimited(self.data.clone(), path, name, reading, None).ok()?;
        Some(Self { packing: self.packing.clone(), ..lines })
    }

    /// Reads from the file, which must not have changed since it was indexed.
    pub fn checked<T>(&self, read: impl FnOnce(&dyn Records) -> io::Result<T>) -> Result<T> {
        let value = read(&*self.records);
        self.check_unchanged()?;
        value.or_signal("read", &self.data.path)
    }

    pub fn check_unchanged(&self) -> Result<()> {
        match &self.packing {
            Packing::Zip(archive, _) => archive.packed.check_unchanged(),
            _ => self.data.check_unchanged(),
        }
    }

    /// Writes these pieces, packed as the file is, and gives their size before that. `patch` is the
    /// cells of one of the rows, and what takes their place.
    pub fn write<W: Write>(
        &self,
        (pieces, patch): (&[Pieces], Option<&(Cells, Vec<u8>)>),
        effort: Effort,
        mut to: W,
    ) -> io::Result<u64> {
        let select = |to: &mut dyn Sink| match patch {
            Some((cells, new)) => {
                self.records.select(pieces, &mut Patched { old: cells.span.clone(), new, to })
            }
            None => self.records.select(pieces, to),
        };
        let fill = |to: &mut dyn Write| Copier::write(&self.data, to, select);
        match &self.packing {
            Packing::None => Copier::write(&self.data, to, select),
            Packing::Stream(codec) => codec.pack(effort, &mut to, fill),
            Packing::Zip(archive, entry) => {
                let companions = self.records.companions(pieces)?;
                archive.pack((*entry, &companions), effort, &mut to, fill)
            }
        }
    }
}

/// Whether it has nothing but line ends after its BOM.
fn is_blank(data: &Data) -> io::Result<bool> {
    let text = Ascii::new(data.clone())?;
    let end = Cursor::new(&text, Encoding::Bytes).until(0, |unit| !b"\r\n".contains(&unit))?;
    Ok(text.offset(end) == data.size())
}

pub(crate) fn refusal(path: &Path, why: String) -> Unread {
    Error::Input(format!("{} {why}", path.display())).into()
}
