//! Which entries of an xlsx archive make up one sheet.

use std::collections::{BTreeSet, HashMap};

use firstbad_verdict::Result;
use quick_xml::events::Event;

use crate::Source;
use crate::archive::Archive;
use crate::ascii::Ascii;
use crate::error::{Unfit, damaged};
use crate::records::ParseError;
use crate::tags::Tags;

const COMPANIONS: [&str; 3] = ["/comments", "/threadedComment", "/table"];
pub const WORKBOOK: &str = "xl/workbook.xml";
/// The most that is read of a list of sheets, of links or of comments.
const LONGEST_LIST: u64 = 16 << 20;
/// The archive's list of entries is read again for each.
const MOST_COMPANIONS: usize = 256;

#[derive(Clone)]
pub struct Entries {
    pub name: String,
    pub other_sheets: Vec<String>,
    pub sheet: usize,
    pub all_sheets: Vec<usize>,
    pub strings: Option<usize>,
    /// The list of what the sheet refers to.
    pub links: Option<usize>,
    /// Its comments and tables, which refer to its rows by their numbers.
    pub companions: Vec<(usize, Vec<u8>)>,
}

pub fn is_workbook(archive: &Archive) -> bool {
    archive.find(WORKBOOK).is_some()
}

pub fn entries(archive: &Archive, wanted: Option<&str>) -> Result<Entries> {
    let links = links_of(archive, WORKBOOK)?;
    let of_sheets = links.iter().rev().filter(|link| link.kind.ends_with("/worksheet"));
    let by_id = HashMap::<_, _>::from_iter(of_sheets.map(|link| (&link.id, link.entry)));
    let sheet_of = |[name, id]: [String; 2]| Some((name, *by_id.get(&id)?));
    let sheets = listed(archive, WORKBOOK, "sheet", ["name", "id"])?.into_iter();
    let (mut names, entries): (Vec<_>, Vec<_>) = sheets.filter_map(sheet_of).unzip();
    let is_wanted =
        |name: &String| wanted.is_none_or(|it| it.to_lowercase() == name.to_lowercase());
    let Some(place) = names.iter().position(is_wanted) else {
        return Err(match wanted.filter(|_| !names.is_empty()) {
            None => damaged(&archive.name, "xlsx", "it has no sheet"),
            Some(wanted) => Unfit::NoSuchSheet { wanted: wanted.into(), names }.of(&archive.name),
        });
    };
    let (mut companions, mut room) = (Vec::new(), LONGEST_LIST);
    let own = links_of(archive, &archive.entries[entries[place]])?.into_iter();
    let own = own.filter(|it| COMPANIONS.iter().any(|end| it.kind.ends_with(end)));
    let own = BTreeSet::from_iter(own.map(|link| link.entry).filter(|it| *it != entries[place]));
    for entry in own.into_iter().take(MOST_COMPANIONS) {
        let bytes = archive.read(&archive.entries[entry], room)?.unwrap_or_default();
        room -= bytes.len() as u64;
        // One that is cut off stays as it is, and so do the rest.
        if room == 0 {
            break;
        }
        companions.push((entry, bytes));
    }
    let strings = links.iter().find(|it| it.kind.ends_with("/sharedStrings")).map(|it| it.entry);
    let (name, sheet) = (names.remove(place), entries[place]);
    let links = archive.find(&list_of_links(&archive.entries[sheet]));
    Ok(Entries {
        name,
        other_sheets: names,
        sheet,
        all_sheets: entries,
        strings,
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
    format!("{folder}/_rels/{file}.rels")
}

/// The entries that the entry `from` refers to.
fn links_of(archive: &Archive, from: &str) -> Result<Vec<Link>> {
    let (folder, list) = (from.rsplit_once('/').unwrap_or_default().0, list_of_links(from));
    let link = |[id, kind, target]: [String; 3]| {
        let mut steps = Vec::from_iter(folder.split('/').filter(|_| !target.starts_with('/')));
        for step in target.split('/') {
            match step {
                "" | "." => {}
                ".." => drop(steps.pop()),
                _ => steps.push(step),
            }
        }
        ["/worksheet", "/sharedStrings"]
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
        loop {
            let tag = tags.next()?;
            if tag.event == Event::Eof {
                return Ok(());
            } else if tag.name() == element {
                let value = |name| text.unescaped(tag.attribute(name)?.1).ok();
                all.push(attributes.map(|name| value(name).unwrap_or_default()));
            }
        }
    };
    let is_damaged = read().is_err() && (bytes.len() as u64) < LONGEST_LIST;
    if is_damaged { Err(Unfit::EntryNotXml(entry.into()).of(&archive.name)) } else { Ok(all) }
}
