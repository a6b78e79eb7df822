//! XML: a row is an element of the largest group of siblings that share a name.

use std::io;
use std::ops::Range;
use std::sync::LazyLock;

use firstbad_verdict::text::inline;
use quick_xml::events::Event;
use regex::bytes::Regex;

use crate::Source;
use crate::cursor::Cursor;
use crate::data::Data;
use crate::error::DEEPEST;
use crate::groups::{Chooser, Group, larger};
use crate::index::{Index, Record, Text, Walk};
use crate::outline::Outline;
use crate::records::{About, ParseError};
use crate::tags::Tags;

/// Of the children of one element, only so many names are counted.
const MOST_NAMES: usize = 256;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)<!\[CDATA\[.*?\]\]>|(<!--.*?-->)").expect("the pattern is ours")
});

pub(crate) fn read(text: Text, table: Option<&str>) -> Result<Outline, ParseError> {
    let (index, name, other_tables) = index(text, table)?;
    let rows_are = format!(": the elements <{}>", inline(&name));
    let about = About { rows_are, other_tables, ..About::default() };
    Ok(Outline { comment: Some(&COMMENT), ..Outline::new(index, about) })
}

/// The elements, their name, and the names of other groups.
pub(crate) fn index(
    text: Text,
    table: Option<&str>,
) -> Result<(Index, String, Vec<String>), ParseError> {
    let mut chooser = Chooser::new(&text, table);
    let best = best_group(&text, &mut chooser)?;
    let (group, name, others) = chooser.conclude(best)?;
    let spelled = text.bytes_at(group.name.start, group.name.end - group.name.start)?;
    let element = Name { spelled, bytes: text.real(group.name)? };
    let index = Index::new(text, move |text, after| {
        siblings(text, element.clone(), after.map_or(group.span.start, |it| it.end)..group.span.end)
    })?;
    Ok((index, name, others))
}

/// An element's name as the parser sees it, and as the file has it.
#[derive(Clone)]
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

/// The children of one element that share a name.
struct Children {
    name: Name,
    group: Group,
    /// The best group inside them.
    inside: Option<Group>,
}

/// An element whose end is still to come.
#[derive(Default)]
struct Open {
    start: u64,
    children: Vec<Children>,
    /// Which of them is open, if it is counted.
    child: Option<usize>,
}

impl Open {
    fn start_child(
        &mut self,
        (text, file): (&Text, &mut Cursor<Data>),
        name: &str,
        lead: u64,
        start: u64,
    ) -> io::Result<()> {
        let units = start + 1..start + 1 + name.len() as u64;
        for (child, known) in self.children.iter().enumerate().rev() {
            if known.name.is(name, file, text.offset(units.start))? {
                self.child = Some(child);
                return Ok(());
            }
        }
        self.child = Some(self.children.len()).filter(|count| *count < MOST_NAMES);
        if self.child.is_some() {
            let name = Name { spelled: name.into(), bytes: file.bytes(text.bytes(units.clone()))? };
            let group = Group { name: units, span: lead..lead, count: 0 };
            self.children.push(Children { name, group, inside: None });
        }
        Ok(())
    }

    fn end_child(&mut self, end: u64, best: Option<Group>) {
        if let Some(Children { group, inside, .. }) = self.child.map(|it| &mut self.children[it]) {
            (group.count, group.span.end) = (group.count + 1, end);
            *inside = larger(inside.take(), best);
        }
    }
}

fn best_group(text: &Text, chooser: &mut Chooser) -> Result<Option<Group>, ParseError> {
    let (mut tags, mut open) = (Tags::new(text, 0..text.size()), Vec::<Open>::new());
    let mut file = Cursor::new(&text.source, text.encoding);
    // What the root holds, once it has ended.
    let mut found = None;
    loop {
        let tag = tags.next()?;
        let Range { start, end } = tag.units;
        if open.is_empty() && (tag.lead.is_none() || found.is_some() && tag.element().is_some()) {
            return ParseError::at(start, "there is more than the one root element");
        }
        if let Some((element, _)) = tag.element() {
            let name = element.name().into_inner();
            if !name.starts_with(|c: char| c.is_alphabetic() || "_:".contains(c)) {
                return ParseError::at(start, "a `<` starts no tag");
            } else if open.len() == DEEPEST {
                return Err(ParseError::TooDeep);
            } else if let Some(parent) = open.last_mut() {
                parent.start_child((text, &mut file), name, tag.lead.unwrap_or(start), start)?;
            }
            open.push(Open { start, ..Open::default() });
        }
        match (&tag.event, open.last()) {
            (Event::End(_) | Event::Empty(_), _) => {
                let children = open.pop().unwrap_or_default().children.into_iter();
                let weighed =
                    children.map(|it| chooser.weigh(&it.name.spelled, it.group, it.inside));
                let best = weighed.fold(None, larger);
                match open.last_mut() {
                    Some(parent) => parent.end_child(end, best),
                    None => found = Some(best),
                }
            }
            (Event::Eof, Some(last)) => {
                return ParseError::at(last.start, "an element never closes");
            }
            (Event::Eof, None) => return Ok(found.flatten()),
            _ => {}
        }
    }
}

/// The elements called `name` at the top of `units`.
fn siblings(text: &Text, name: Name, units: Range<u64>) -> Walk<'_> {
    let (mut tags, mut file) = (Tags::new(text, units), Cursor::new(&text.source, text.encoding));
    Box::new(move || {
        loop {
            let tag = tags.next()?;
            let (start, lead) = (tag.units.start, tag.lead);
            if tag.event == Event::Eof {
                return Ok(None);
            }
            let Some((element, goes_on)) = tag.element() else { continue };
            let is_row = name.is(element.name().into_inner(), &mut file, text.offset(start + 1))?;
            let end = tags.end_of_element(goes_on)?;
            if is_row {
                return Ok(Some(Record::alone(lead.unwrap_or(start), start..end)));
            }
        }
    })
}
