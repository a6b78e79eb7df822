//! XML: a row is one of the elements of one name at one depth, under whichever parent.

use std::io;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use firstbad_verdict::text::inline;
use quick_xml::events::Event;
use regex::bytes::Regex;

use crate::Source;
use crate::cursor::Cursor;
use crate::data::Data;
use crate::error::{DEEPEST, FEWEST_ROWS};
use crate::index::{Index, Record, Text, Walk};
use crate::outline::Outline;
use crate::records::{About, ParseError, Readings, Records, Sort};
use crate::tags::Tags;

/// So many names are told apart among the children of one path, and so many paths in all.
const MOST_NAMES: usize = 256;
const MOST_PATHS: usize = 10_000;
/// Each takes a pass over the file.
const MOST_GROUPS: usize = 32;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)<!\[CDATA\[.*?\]\]>|(<!--.*?-->)").expect("the pattern is ours")
});

pub(crate) fn read(
    text: Text,
    wanted: Option<&str>,
    margins: [usize; 2],
) -> Result<Readings, ParseError> {
    let table = |group: Group| -> Result<Arc<dyn Records>, ParseError> {
        let name = text.encoding.decode(&group.name.bytes);
        let (rows_are, signature) =
            (format!(": the elements <{}>", inline(&name)), Some(name.clone()));
        let about = About { name, rows_are, signature, sort: Sort::Inner, ..About::default() };
        let outline = Outline::new(group.index(&text)?.within(margins)?, about);
        Ok(Arc::new(Outline { comment: Some(&COMMENT), ..outline }))
    };
    let readings = Paths::of(&text)?.readings(&text, wanted)?.into_iter();
    readings.map(|groups| groups.into_iter().map(table).collect()).collect()
}

/// The elements of this name.
pub(crate) fn index(text: Text, name: &str) -> Result<Index, ParseError> {
    let groups = Paths::of(&text)?.readings(&text, Some(name))?.concat();
    groups.into_iter().next().ok_or(ParseError::NoRecords(Vec::new()))?.index(&text)
}

/// An element's name as the parser sees it, and as the file has it.
#[derive(Clone, Default, PartialEq)]
struct Name {
    spelled: Vec<u8>,
    bytes: Vec<u8>,
}

impl Name {
    /// `é` and `ù` are spelled alike, so the bytes at `offset` decide.
    fn is(&self, spelled: &str, file: &mut Cursor<Data>, offset: u64) -> io::Result<bool> {
        Ok(self.spelled == spelled.as_bytes() && file.has(offset, &self.bytes)?)
    }
}

/// Elements of one name at one depth.
#[derive(Clone, Default, PartialEq)]
struct Group {
    name: Name,
    depth: usize,
    /// From the blank space before the first to the end of the last.
    span: Range<u64>,
    count: usize,
    /// The most under one parent.
    longest: usize,
}

/// The elements that the same names lead to.
#[derive(Default)]
struct Path {
    group: Group,
    children: Vec<usize>,
    has_text: bool,
    /// Where the latest parent starts, and how many it has so far.
    siblings: (u64, usize),
}

/// The first is the root's.
struct Paths(Vec<Path>);

impl Paths {
    fn of(text: &Text) -> Result<Self, ParseError> {
        let (mut tags, mut paths) = (Tags::new(text, 0..text.size()), Self(vec![Path::default()]));
        let mut file = Cursor::new(&text.source, text.encoding);
        // Where each open element starts, and its path if that is counted.
        let (mut open, mut has_ended) = (Vec::<(u64, Option<usize>)>::new(), false);
        loop {
            let tag = tags.next()?;
            let Range { start, end } = tag.units;
            if open.is_empty() && (tag.lead.is_none() || has_ended && tag.element().is_some()) {
                return ParseError::at(start, "there is more than the one root element");
            }
            if let Some((element, _)) = tag.element() {
                let name = element.name().into_inner();
                if !name.starts_with(|c: char| c.is_alphabetic() || "_:".contains(c)) {
                    return ParseError::at(start, "a `<` starts no tag");
                } else if open.len() == DEEPEST {
                    return Err(ParseError::TooDeep);
                }
                let place = [tag.lead.unwrap_or(start), start];
                let path = match open.last() {
                    Some(&(at, Some(it))) => {
                        paths.enter((text, &mut file), (it, at), name, place)?
                    }
                    parent => parent.is_none().then_some(0),
                };
                open.push((start, path));
            }
            match (&tag.event, open.last()) {
                (Event::End(_) | Event::Empty(_), _) => {
                    if let Some((_, Some(path))) = open.pop() {
                        let path = &mut paths.0[path];
                        path.group.span.end = end;
                        path.has_text |= matches!(tag.event, Event::End(_)) && tag.lead.is_none();
                    }
                    has_ended = open.is_empty();
                }
                (Event::Eof, Some(last)) => {
                    return ParseError::at(last.0, "an element never closes");
                }
                (Event::Eof, None) => return Ok(paths),
                _ => {}
            }
        }
    }

    /// Counts an element below a `parent`, which is a path and a place, and gives its own path.
    fn enter(
        &mut self,
        (text, file): (&Text, &mut Cursor<Data>),
        parent: (usize, u64),
        name: &str,
        [lead, start]: [u64; 2],
    ) -> io::Result<Option<usize>> {
        let (bytes, mut known) = (text.bytes(start + 1..start + 1 + name.len() as u64), None);
        for &child in &self.0[parent.0].children {
            if self.0[child].group.name.is(name, file, bytes.start)? {
                known = Some(child);
                break;
            }
        }
        let place = known.unwrap_or(self.0.len());
        if known.is_none() {
            if place == MOST_PATHS || self.0[parent.0].children.len() == MOST_NAMES {
                return Ok(None);
            }
            let name = Name { spelled: name.into(), bytes: file.bytes(bytes)? };
            let depth = self.0[parent.0].group.depth + 1;
            let group = Group { name, depth, span: lead..lead, ..Group::default() };
            self.0.push(Path { group, ..Path::default() });
            self.0[parent.0].children.push(place);
        }
        let Path { group, siblings, .. } = &mut self.0[place];
        *siblings = (parent.1, if siblings.0 == parent.1 { siblings.1 + 1 } else { 1 });
        (group.count, group.longest) = (group.count + 1, group.longest.max(siblings.1));
        Ok(Some(place))
    }

    /// The ways to cut the document into tables, the likeliest first.
    fn readings(&self, text: &Text, wanted: Option<&str>) -> Result<Vec<Vec<Group>>, ParseError> {
        let mut all = Vec::from([true, false].map(|goes_deep| joined(self.tables(goes_deep))));
        let groups = self.0[1..].iter().map(|it| it.group.clone());
        if let Some(wanted) = wanted.map(|it| text.spell(it)) {
            let is_wanted = |Group { name, .. }: &Group| {
                let without_prefix = name.spelled.rsplit(|byte| *byte == b':').take(1);
                without_prefix.chain([&name.spelled[..]]).any(|it| it.eq_ignore_ascii_case(&wanted))
            };
            let found = joined(groups.filter(is_wanted).collect()).into_iter().next();
            let names = all[0].iter().map(|it| text.encoding.decode(&it.name.bytes));
            return found.map(|it| vec![vec![it]]).ok_or(ParseError::NoRecords(names.collect()));
        } else if all[0].is_empty() {
            // No element repeats, so the one row is the largest.
            let largest = groups.max_by_key(|it| it.span.end - it.span.start);
            return largest.map(|it| vec![vec![it]]).ok_or(ParseError::NoRecords(Vec::new()));
        }
        // One may stand alone at another depth.
        let is_within = |it: &Group, outer: &Group| {
            outer.depth <= it.depth && outer.span.contains(&it.span.start)
        };
        let is_stray = |it: &Group| {
            all[0].iter().any(|table| table.name == it.name)
                && !all[0].iter().any(|table| is_within(it, table))
        };
        let strays = joined(groups.filter(is_stray).collect());
        all.extend((!strays.is_empty()).then_some(strays));
        all.dedup();
        Ok(all)
    }

    /// The outermost elements that repeat. If it `goes_deep`, those give way to a longer list inside,
    /// where they are few or hold nothing else.
    fn tables(&self, goes_deep: bool) -> Vec<Group> {
        // A path comes after its parent's, so from the end, its tables are known before they are due.
        let mut tables = vec![Vec::<Group>::new(); self.0.len()];
        for (place, Path { group, children, .. }) in self.0.iter().enumerate().rev() {
            let inner = children.iter().flat_map(|it| std::mem::take(&mut tables[*it]));
            let inner = Vec::from_iter(inner);
            let is_cell = |it: &usize| {
                let Path { group: own, has_text, .. } = &self.0[*it];
                *has_text && own.count == own.longest * group.count
            };
            let gives_way = goes_deep
                && (group.count < FEWEST_ROWS || children.len() == 1)
                && inner.iter().any(|it| it.longest > group.longest)
                && !children.iter().all(is_cell);
            tables[place] =
                if group.longest < 2 || gives_way { inner } else { vec![group.clone()] };
        }
        tables.swap_remove(0)
    }
}

/// With those of one name and depth as one, and the largest first.
fn joined(groups: Vec<Group>) -> Vec<Group> {
    let mut all = Vec::<Group>::new();
    for group in groups {
        match all.iter_mut().find(|it| it.name == group.name && it.depth == group.depth) {
            Some(Group { span, count, .. }) => {
                *span = span.start.min(group.span.start)..span.end.max(group.span.end);
                *count += group.count;
            }
            None => all.push(group),
        }
    }
    all.sort_by_key(|it| std::cmp::Reverse(it.count));
    all.truncate(MOST_GROUPS);
    all
}

impl Group {
    fn index(self, text: &Text) -> Result<Index, ParseError> {
        Index::new(text.clone(), move |text, last| {
            elements(
                text,
                self.name.clone(),
                last.map_or(self.span.start, |it| it.end)..self.span.end,
            )
        })
    }
}

/// The elements called `name` that lie as deep as `units` start.
fn elements(text: &Text, name: Name, units: Range<u64>) -> Walk<'_> {
    let (mut tags, mut above) = (Tags::new(text, units).leniently(), 0_usize);
    let mut file = Cursor::new(&text.source, text.encoding);
    Box::new(move || {
        loop {
            let tag = tags.next()?;
            let (start, lead) = (tag.units.start, tag.lead);
            match (&tag.event, tag.element()) {
                (Event::Eof, _) => return Ok(None),
                (Event::End(_), _) => above += 1,
                (_, Some((_, goes_on))) if above > 0 => above -= usize::from(goes_on),
                (_, Some((element, goes_on))) => {
                    let spelled = element.name().into_inner();
                    let is_row = name.is(spelled, &mut file, text.offset(start + 1))?;
                    let end = tags.end_of_element(goes_on)?;
                    if is_row {
                        return Ok(Some(Record::alone(lead.unwrap_or(start), start..end)));
                    }
                }
                _ => {}
            }
        }
    })
}
