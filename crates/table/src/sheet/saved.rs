//! A workbook for the user, without the text of the rows that it lacks. A formula's references move,
//! or else its value takes its place. Around the rows, both may go, by the file's [`Purpose`].

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::ops::Range;

use quick_xml::escape::{escape, unescape};
use quick_xml::events::Event;

use super::formulas::{Moves, column_and_row};
use super::workbook::Entries;
use crate::Source;
use crate::archive::{Archive, Entry};
use crate::ascii::Ascii;
use crate::data::Data;
use crate::packing::Effort;
use crate::records::{ParseError, Purpose};
use crate::sink::{Chunk, Copier};
use crate::tags::{Tag, Tags};

/// The parts with these in their names are computed from the rows, and hold copies of them.
const DERIVED: [&str; 3] = ["pivot", "calcChain", "thumbnail"];
/// So do these elements.
const CACHES: [&str; 5] =
    ["pivotCaches", "strCache", "numCache", "multiLvlStrCache", "filterColumn"];
/// How far a chain of defined names is followed.
const DEEPEST_NAME: usize = 16;

/// What the sheets have shown so far.
#[derive(Default)]
struct Seen {
    strings: HashSet<usize>,
    /// Those of the comments, by their entry and their number there.
    authors: HashSet<(usize, String)>,
    /// The ids of the searched sheet's links.
    links: HashSet<String>,
    /// The formulas that cells share, each with its column and row, by their sheet and their id.
    shared: HashMap<(usize, String), (String, [u64; 2])>,
}

struct Editor<'a> {
    entries: &'a Entries,
    moves: Moves<'a>,
    purpose: Purpose,
    seen: Seen,
}

/// `old` is the searched sheet, and `new` the same with only some of its rows.
pub fn write(
    (archive, entries): (&Archive, &Entries),
    [old, new]: [&Data; 2],
    (moves, companions, purpose): (Moves, &[(usize, Vec<u8>)], Purpose),
    to: &mut dyn Write,
) -> io::Result<()> {
    let unpack = |entry| archive.unpack(entry).map_err(io::Error::other);
    let mut editor = Editor { entries, moves, purpose, seen: Seen::default() };
    let mut plain = HashMap::from([(entries.sheet, new.clone())]);
    for (entry, bytes) in companions {
        plain.insert(*entry, old.store.keep(|mut file| io::copy(&mut &bytes[..], &mut file))?);
    }
    // Names may build on tables, and on each other.
    let names = (entries.book.entry, unpack(entries.book.entry)?);
    for _ in 0..DEEPEST_NAME {
        let known = editor.moves.names.len();
        let others = companions.iter().map(|it| (it.0, plain[&it.0].clone()));
        for (entry, data) in others.chain([names.clone()]) {
            editor.edit(entry, &data, true, &mut io::sink())?;
        }
        if editor.moves.names.len() == known {
            break;
        }
    }
    // A row that is gone may spell a formula that others share.
    editor.edit(entries.sheet, old, false, &mut io::sink())?;
    editor.seen = Seen { strings: HashSet::new(), links: HashSet::new(), ..editor.seen };
    for &sheet in &entries.book.sheets {
        let data = plain.get(&sheet).cloned().map_or_else(|| unpack(sheet), Ok)?;
        editor.edit(sheet, &data, true, &mut io::sink())?;
        plain.insert(sheet, data);
    }
    let fate = |entry: usize| {
        let name = &archive.entries[entry];
        let is_edited = plain.contains_key(&entry)
            || [Some(entries.book.entry), entries.book.strings].contains(&Some(entry))
            || [".rels", "].xml"].iter().any(|it| name.ends_with(it))
            || name.contains("/charts/chart");
        match is_derived(name) && !plain.contains_key(&entry) {
            true => Entry::Gone,
            false if is_edited => Entry::New,
            false => Entry::Old,
        }
    };
    archive.repack(Effort::ForUser, to, fate, |entry, to| {
        let data = plain.get(&entry).cloned().map_or_else(|| unpack(entry), Ok)?;
        editor.edit(entry, &data, true, to)
    })
}

fn is_derived(name: &str) -> bool {
    DERIVED.iter().any(|it| name.contains(it))
}

impl Editor<'_> {
    /// Copies an entry with its edits. The searched sheet's rows may `have_moved` already.
    fn edit(
        &mut self,
        entry: usize,
        data: &Data,
        have_moved: bool,
        to: &mut dyn Write,
    ) -> io::Result<()> {
        let text = Ascii::new(data.clone())?;
        let written = Copier::write(data, to, |to| {
            let mut done = 0;
            self.scan(entry, &text, have_moved, &mut |units, new| {
                let old = text.bytes(units);
                to(Chunk::Old(std::mem::replace(&mut done, old.end)..old.start))?;
                to(Chunk::New(&text.encoding.encode(new)))
            })?;
            to(Chunk::Old(done..data.size()))
        });
        written.map(drop)
    }

    /// Tells `replace` of each edit, in order.
    fn scan(
        &mut self,
        entry: usize,
        text: &Ascii<Data>,
        have_moved: bool,
        replace: &mut dyn FnMut(Range<u64>, &str) -> io::Result<()>,
    ) -> Result<(), ParseError> {
        let (is_own, is_sheet) =
            (entry == self.entries.sheet, self.entries.book.sheets.contains(&entry));
        let inner = |units| text.real(units).map(|it| text.encoding.decode(&it));
        let mut tags = Tags::new(text, 0..text.size()).leniently();
        // The present cell's column and row, and a formula that waits to hear if it has a value.
        let (mut cell, mut waiting) = ([0; 2], None::<(Range<u64>, String)>);
        let (mut cell_kind, mut count) = (String::new(), 0);
        // The corners of the blocks that one formula fills, and whether one fills the present cell.
        let (mut arrays, mut is_computed) = (Vec::new(), false);
        loop {
            let tag = tags.next()?;
            let value = |tag: &Tag, name| tag.attribute(name).map(|it| it.0).unwrap_or_default();
            let (name, units, goes_on) =
                (tag.name().to_owned(), tag.units.clone(), matches!(tag.event, Event::Start(_)));
            let [place, kind, id, shared_id, defined, table, author] =
                ["r", "t", "id", "si", "name", "displayName", "authorId"].map(|it| value(&tag, it));
            let is_gone = CACHES.contains(&&*name)
                || is_derived(&(value(&tag, "Target") + &value(&tag, "PartName")))
                || Some(entry) == self.entries.links
                    && value(&tag, "Type").ends_with("/hyperlink")
                    && !self.seen.links.contains(&value(&tag, "Id"));
            let (range, has_ended) = (value(&tag, "ref"), tag.event == Event::Eof);
            let spelled =
                tag.element().map(|it| it.0.name().as_ref().to_owned()).unwrap_or_default();
            if name != "v"
                && let Some((units, new)) = waiting.take()
            {
                replace(units, &new)?;
            }
            let is_read = is_gone || ["f", "v", "si", "author", "definedName"].contains(&&*name);
            let mut content = units.end..units.end;
            if is_read && goes_on {
                tags.pass_element(|it| {
                    content.end = it.units.start;
                    false
                })?;
            }
            let whole = units.start..tags.position();
            match &*name {
                _ if has_ended => return Ok(()),
                _ if is_gone => replace(whole, "")?,
                "si" => {
                    if !self.seen.strings.contains(&count) {
                        let prefix = spelled.trim_end_matches("si");
                        replace(whole, &format!("<{spelled}><{prefix}t/></{spelled}>"))?;
                    }
                    count += 1;
                }
                "author" => {
                    if !self.seen.authors.contains(&(entry, count.to_string())) {
                        replace(content, "")?;
                    }
                    count += 1;
                }
                "table" => drop(self.moves.names.insert(table.to_lowercase())),
                "comment" => drop(self.seen.authors.insert((entry, author))),
                "hyperlink" if is_own => drop(self.seen.links.insert(id)),
                "c" if is_sheet => {
                    let [column, row] = column_and_row(&place);
                    let row =
                        if is_own && have_moved { self.moves.numbering.old(row) } else { row };
                    (cell, cell_kind) = ([column, row], kind);
                    arrays.retain(|[_, last]: &[[u64; 2]; 2]| row <= last[1]);
                    is_computed = arrays.iter().any(|it| (it[0][0]..=it[1][0]).contains(&column));
                }
                "v" if is_sheet => {
                    // Any formula around the rows may lead to a missing one. But a loader reads
                    // the clean file and computes nothing, and it reads the header of all three.
                    let (is_clean, body) = (self.purpose == Purpose::Clean, &self.moves.body);
                    let goes = match &waiting {
                        Some((_, new)) if is_clean => {
                            !is_own && cell_kind == "str" && new.contains("#REF!")
                        }
                        _ if is_clean || is_own && (cell[1] == 0 || body.contains(&cell[1])) => {
                            false
                        }
                        Some(_) => true,
                        None => is_computed && (!is_own || cell[1] + 1 != body.start),
                    };
                    match waiting.take() {
                        Some((units, new)) if content.is_empty() || goes && is_clean => {
                            replace(units.start..whole.end, &new)?
                        }
                        Some((units, _)) if goes => replace(units.start..whole.end, "")?,
                        Some((units, _)) => replace(units, "")?,
                        None if goes => replace(whole, "")?,
                        None => {}
                    }
                    if cell_kind == "s"
                        && !goes
                        && let Ok(number) = inner(content)?.trim().parse()
                    {
                        self.seen.strings.insert(number);
                    }
                }
                "f" | "definedName" => {
                    is_computed = true;
                    let corners = range.split_once(':').filter(|_| kind == "array");
                    arrays.extend(corners.map(|(first, last)| [first, last].map(column_and_row)));
                    let old = inner(content.clone())?;
                    let mut old = (unescape(&old).map_or(old.clone(), String::from), cell);
                    if kind == "shared" {
                        old = self.seen.shared.entry((entry, shared_id)).or_insert(old).clone();
                    }
                    let shift = [0, 1].map(|it| cell[it] as i64 - old.1[it] as i64);
                    let (new, is_exact) = self.moves.formula(&old.0, is_own, shift);
                    self.moves
                        .names
                        .extend((!is_exact && !is_sheet).then(|| defined.to_lowercase()));
                    if kind != "shared" && (kind != "array" || !is_own) && is_exact || !is_sheet {
                        if new != old.0 {
                            replace(content, &escape(new))?;
                        }
                        continue;
                    }
                    let (range, is_whole) = self.moves.formula(&range, is_own, [0; 2]);
                    let array = (kind == "array").then(|| format!(r#" t="array" ref="{range}""#));
                    let new = format!(
                        "<{spelled}{}>{}</{spelled}>",
                        array.unwrap_or_default(),
                        escape(new)
                    );
                    match is_exact && (is_whole || kind != "array") {
                        true => replace(whole, &new)?,
                        false => waiting = Some((whole, new)),
                    }
                }
                _ => {}
            }
        }
    }
}
