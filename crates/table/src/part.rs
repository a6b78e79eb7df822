//! One file: its packing, and the records of what is inside.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use firstbad_search::rows::pieces::{Pieces, end_of};
use firstbad_verdict::Result;

use crate::archive::{Archive, Entry};
use crate::ascii::Ascii;
use crate::cursor::Cursor;
use crate::data::{Data, OrSignal, Store};
use crate::error::{TableError, Unfit, Unread};
use crate::index::Index;
use crate::outline::Outline;
use crate::packing::{Codec, Effort};
use crate::records::{About, ParseError, Purpose, Records};
use crate::sink::{Copier, Patches, Sink, patched};
use crate::{Encoding, Kind, Reading, Source, Table, TableWarning, foreign_format, sheet};

const SIGNATURE_BYTES: u64 = 4096;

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
    /// In a folder: its path there, and the rows of the parts before it.
    pub path: Option<PathBuf>,
    pub rows_before: usize,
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
        } else if start.starts_with(b"PK\x03\x04") {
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
        if let Some(foreign) = foreign_format(&start_of(&data)?) {
            return Err(foreign.of(path).into());
        } else if is_blank(&data).or_signal("read", path)? {
            return Ok(None);
        }
        let part = Self::of_text(data, path, name, reading, has_others)?;
        Ok(Some(Self { packing, ..part }))
    }

    fn new(data: Data, packing: Packing, records: impl Records + 'static) -> Self {
        let (about, records) = (records.about(), Box::new(records));
        Self { data, packing, records, about, path: None, rows_before: 0, recognised_as: None }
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
        let as_lines = |warning| Self::delimited(data.clone(), path, &name, reading, warning);
        let kind = match reading.kind {
            Some(kind) => kind,
            None if wants_lines && table.is_none() => Kind::Csv,
            None if seems == Kind::Csv || is_recognised || table.is_some() => seems,
            None => {
                let warning = TableWarning::LooksLike { kind: seems, is_one_row: is_json_lines };
                return Ok(as_lines(Some(warning))?);
            }
        };
        let refuse = |why: Unfit| Err(why.of(path).into());
        if kind == Kind::Csv {
            return if table.is_some() { refuse(Unfit::TableOfLines) } else { Ok(as_lines(None)?) };
        }
        let why = match (kind.read(text.clone(), table), table) {
            (Ok(mut outline), _) => {
                let margins = [overrides.header_rows.unwrap_or(0), overrides.footer_rows];
                if margins[0].saturating_add(margins[1]) > outline.index.count() {
                    return refuse(Unfit::ShorterThanMargins);
                }
                outline.index.margins = margins;
                let recognised_as = reading.kind.is_none().then_some(name);
                return Ok(Self { recognised_as, ..Self::new(data, Packing::None, outline) });
            }
            (Err(ParseError::Io(error)), _) => return Ok(Err(error).or_signal("read", path)?),
            (Err(ParseError::TooDeep), _) => return refuse(Unfit::TooDeep),
            (Err(ParseError::NoRecords(_)), _) if has_others && !is_json_lines => {
                let index = Index::new(text, |_, _| Box::new(|| Ok(None))).map_err(io::Error::from);
                let outline = Outline::new(index.or_signal("read", path)?, About::default());
                return Ok(Self::new(data, Packing::None, outline));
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
        Ok(Self { about: About { flaw, ..part.about }, ..part })
    }

    fn delimited(
        data: Data,
        path: &Path,
        name: &str,
        reading: &Reading,
        warning: Option<TableWarning>,
    ) -> Result<Self> {
        let table = Table::read(data.clone(), name, reading.overrides).or_signal("read", path)?;
        let mut part = Self::new(data, Packing::None, table.map_err(|unfit| unfit.of(path))?);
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

    /// Its path in a folder; empty for a file by itself.
    pub fn within(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new(""))
    }

    pub fn last_row(&self) -> usize {
        self.rows_before + self.records.rows()
    }

    /// Its share of these pieces. Blank lines between two parts are in both shares.
    pub fn share(&self, pieces: &[Pieces]) -> Vec<Pieces> {
        let (first, rows) = (end_of(self.rows_before), self.records.rows());
        let own = |piece: usize| piece.saturating_sub(first).min(end_of(rows) + 1);
        let from = pieces.partition_point(|run| run.end <= first);
        let runs = pieces[from..].iter().map(|run| own(run.start)..own(run.end));
        let mut share = Vec::from_iter(runs.take_while(|run| run.start <= end_of(rows)));
        share.retain(|run| !run.is_empty());
        share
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

    pub fn save(&self, pieces: &[Pieces], purpose: Purpose, mut to: impl Write) -> io::Result<()> {
        let saved = self.records.save(pieces, purpose, &mut to);
        saved.unwrap_or_else(|| {
            let gone = (purpose == Purpose::Repro).then(|| self.records.comments(pieces));
            let patches = gone.transpose()?.into_iter().flatten().map(|it| Ok((it, Vec::new())));
            self.write(pieces, Box::new(patches), Effort::ForUser, to).map(drop)
        })
    }

    /// Writes these pieces, packed as the file is, and gives their size before that.
    pub fn write<W: Write>(
        &self,
        pieces: &[Pieces],
        patches: Patches,
        effort: Effort,
        mut to: W,
    ) -> io::Result<u64> {
        let select = |to: Sink| patched(patches, to, |to| self.records.select(pieces, to));
        match &self.packing {
            Packing::None => Copier::write(&self.data, to, select),
            Packing::Stream(codec) => {
                codec.pack(effort, &mut to, |to| Copier::write(&self.data, to, select))
            }
            Packing::Zip(archive, own) => {
                let (companions, mut select, mut size) =
                    (self.records.companions(pieces)?, Some(select), 0);
                let companion = |entry| companions.iter().find(|it| it.0 == entry);
                let fate = |it| {
                    if it == *own || companion(it).is_some() { Entry::New } else { Entry::Old }
                };
                archive.repack(effort, &mut to, fate, |entry, to| {
                    match select.take_if(|_| entry == *own) {
                        Some(select) => Copier::write(&self.data, to, select).map(|it| size = it),
                        None => to.write_all(companion(entry).map_or(&[], |it| &it.1)),
                    }
                })?;
                Ok(size)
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
