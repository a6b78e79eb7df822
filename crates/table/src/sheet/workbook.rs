//! Which entries of an xlsx archive make up each sheet.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use firstbad_verdict::Result;

use super::dates::Dates;
use crate::Source;
use crate::archive::Archive;
use crate::ascii::Ascii;
use crate::error::{Unfit, damaged};
use crate::records::ParseError;
use crate::tags::Tags;

const COMPANIONS: [&str; 3] = ["/comments", "/threadedComment", "/table"];
const USUAL_WORKBOOK: &str = "xl/workbook.xml";
/// The most that is read of a list of sheets, of links or of comments.
const LONGEST_LIST: u64 = 16 << 20;
/// The archive's list of entries is read again for each.
const MOST_COMPANIONS: usize = 256;

/// What the sheets share.
pub struct Book {
    pub entry: usize,
    /// Its XML, if that defines names, whose ranges must move with the rows.
    pub with_names: Option<Vec<u8>>,
    pub names: Vec<String>,
    pub sheets: Vec<usize>,
    pub strings: Option<usize>,
    pub dates: Dates,
}

#[derive(Clone)]
pub struct Entries {
    pub name: String,
    pub sheet: usize,
    pub book: Arc<Book>,
    /// The list of what the sheet refers to.
    pub links: Option<usize>,
    /// Its comments and tables, which refer to its rows by their numbers.
    pub companions: Vec<(usize, Vec<u8>)>,
}

/// The entry that lists the sheets, if this is a workbook.
pub fn workbook_entry(archive: &Archive) -> Option<usize> {
    let main = links_of(archive, "").ok().into_iter().flatten();
    let main = main.filter(|it| it.kind.ends_with("/officeDocument")).map(|it| it.entry);
    let has_sheets = |entry: &usize| {
        let (name, is_sheet) =
            (&archive.entries[*entry], |it: &Link| it.kind.ends_with("/worksheet"));
        !name.ends_with(".bin") && links_of(archive, name).is_ok_and(|it| it.iter().any(is_sheet))
    };
    main.take(1).find(has_sheets).or(archive.find(USUAL_WORKBOOK))
}

pub fn book(archive: &Archive, entry: usize) -> Result<Book> {
    let own = &archive.entries[entry];
    let links = links_of(archive, own)?;
    let of_sheets = links.iter().rev().filter(|link| link.kind.ends_with("/worksheet"));
    let by_id = HashMap::<_, _>::from_iter(of_sheets.map(|link| (&link.id, link.entry)));
    let sheet_of = |[name, id]: [String; 2]| Some((name, *by_id.get(&id)?));
    let sheets = listed(archive, own, "sheet", ["name", "id"])?.into_iter();
    let (names, sheets): (Vec<_>, Vec<_>) = sheets.filter_map(sheet_of).unzip();
    if names.is_empty() {
        return Err(damaged(&archive.name, "xlsx", "it has no sheet"));
    }
    let linked = |kind| links.iter().find(|it| it.kind.ends_with(kind)).map(|it| it.entry);
    let read = |entry: usize| archive.read(&archive.entries[entry], LONGEST_LIST);
    let styles = linked("/styles").map(read).transpose()?.flatten().unwrap_or_default();
    let settings = listed(archive, own, "workbookPr", ["date1904"])?;
    let dates = Dates::of(&styles, settings.iter().any(|[it]| it == "1" || it == "true"));
    let has_names = !listed(archive, own, "definedName", ["name"])?.is_empty();
    let with_names = read(entry)?.filter(|it| has_names && (it.len() as u64) < LONGEST_LIST);
    Ok(Book { entry, with_names, names, sheets, strings: linked("/sharedStrings"), dates })
}

/// Those of the sheet at this `place`.
pub fn entries(archive: &Archive, book: &Arc<Book>, place: usize) -> Result<Entries> {
    let sheet = book.sheets[place];
    let (mut companions, mut room) = (Vec::new(), LONGEST_LIST);
    let own = links_of(archive, &archive.entries[sheet])?.into_iter();
    let own = own.filter(|it| COMPANIONS.iter().any(|end| it.kind.ends_with(end)));
    let own = BTreeSet::from_iter(own.map(|link| link.entry).filter(|it| *it != sheet));
    for entry in own.into_iter().take(MOST_COMPANIONS) {
        let bytes = archive.read(&archive.entries[entry], room)?.unwrap_or_default();
        room -= bytes.len() as u64;
        // One that is cut off stays as it is, and so do the rest.
        if room == 0 {
            break;
        }
        companions.push((entry, bytes));
    }
    let links = archive.find(&list_of_links(&archive.entries[sheet]));
    Ok(Entries {
        name: book.names[place].clone(),
        sheet,
        book: Arc::clone(book),
        links,
        companions,
    })
}

struct Link {
    id: String,
    kind: String,
    entry: usize,
}

fn list_of_links(entry: &str) -> String {
    let (folder, file) = entry.rsplit_once('/').unwrap_or(("", entry));
    format!("{folder}/_rels/{file}.rels").trim_start_matches('/').to_owned()
}

/// The entries that the entry `from` refers to.
fn links_of(archive: &Archive, from: &str) -> Result<Vec<Link>> {
    let (folder, list) = (from.rsplit_once('/').unwrap_or_default().0, list_of_links(from));
    let link = |[id, kind, target]: [String; 3]| {
        let is_relative = !target.starts_with('/') && !folder.is_empty();
        let mut steps = Vec::from_iter(folder.split('/').filter(|_| is_relative));
        for step in target.split('/') {
            match step {
                "" | "." => {}
                ".." => drop(steps.pop()),
                _ => steps.push(step),
            }
        }
        ["/officeDocument", "/worksheet", "/sharedStrings", "/styles"]
            .iter()
            .chain(&COMPANIONS)
            .find(|it| kind.ends_with(**it))?;
        Some(Link { id, kind, entry: archive.find(&steps.join("/"))? })
    };
    let links = listed(archive, &list, "Relationship", ["Id", "Type", "Target"])?;
    Ok(links.into_iter().filter_map(link).collect())
}

/// These attributes of each element of this name in an entry.
fn listed<const N: usize>(
    archive: &Archive,
    entry: &str,
    element: &str,
    attributes: [&str; N],
) -> Result<Vec<[String; N]>> {
    let bytes = archive.read(entry, LONGEST_LIST)?.unwrap_or_default();
    let mut all = Vec::new();
    let mut read = || -> Result<(), ParseError> {
        let text = Ascii::new(&bytes[..])?;
        let mut tags = Tags::new(&text, 0..text.size());
        while let Some(tag) = tags.next_if_any()? {
            if tag.name() == element {
                let value = |name| text.unescaped(tag.attribute(name)?.1).ok();
                all.push(attributes.map(|name| value(name).unwrap_or_default()));
            }
        }
        Ok(())
    };
    let is_damaged = read().is_err() && (bytes.len() as u64) < LONGEST_LIST;
    if is_damaged { Err(Unfit::EntryNotXml(entry.into()).of(&archive.name)) } else { Ok(all) }
}
