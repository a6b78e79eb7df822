//! XML: a row is an element of the largest group of siblings that share a name.

use std::ops::Range;

use firstbad_cli::text::inline;
use quick_xml::events::Event;

use crate::Source;
use crate::groups::{Group, Survey, larger};
use crate::index::{Index, Record, Syntax, Text, Walk};
use crate::outline::Outline;
use crate::records::{About, DEEPEST, Misread};
use crate::tags::Tags;

/// Of the children of one element, only so many names are counted.
const MOST_NAMES: usize = 256;

pub(crate) fn read(text: Text, table: Option<&str>) -> Result<Outline, Misread> {
    let (index, name, other_tables) = index(text, table)?;
    let rows_are = format!(": the elements <{}>", inline(&name));
    Ok(Outline::new(index, About { rows_are, other_tables, ..About::default() }))
}

/// The elements, their name, and the names of other groups.
pub(crate) fn index(
    text: Text,
    table: Option<&str>,
) -> Result<(Index, String, Vec<String>), Misread> {
    let mut survey = Survey::new(&text, table);
    let best = best_group(&text, &mut survey)?;
    let (group, name, others) = survey.conclude(best)?;
    let spelled = text.bytes_at(group.name.start, group.name.end - group.name.start)?;
    Ok((Index::new(text, Siblings { name: spelled, span: group.span })?, name, others))
}

/// The children of one element that share a name.
struct Children {
    name: String,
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
    fn start_child(&mut self, name: &str, lead: u64, start: u64) {
        self.child = self.children.iter().rposition(|it| it.name == name);
        if self.child.is_none() && self.children.len() < MOST_NAMES {
            let spelled = start + 1..start + 1 + name.len() as u64;
            let group = Group { name: spelled, span: lead..lead, count: 0 };
            self.child = Some(self.children.len());
            self.children.push(Children { name: name.to_owned(), group, inside: None });
        }
    }

    fn end_child(&mut self, end: u64, best: Option<Group>) {
        if let Some(Children { group, inside, .. }) = self.child.map(|it| &mut self.children[it]) {
            (group.count, group.span.end) = (group.count + 1, end);
            *inside = larger(inside.take(), best);
        }
    }
}

fn best_group(text: &Text, survey: &mut Survey) -> Result<Option<Group>, Misread> {
    let (mut tags, mut open) = (Tags::new(text, 0..text.size()), Vec::<Open>::new());
    // What the root holds, once it has ended.
    let mut found = None;
    loop {
        let tag = tags.next()?;
        let Range { start, end } = tag.units;
        if open.is_empty() && (tag.lead.is_none() || found.is_some() && tag.element().is_some()) {
            return Misread::at(start, "there is more than the one root element");
        }
        if let Some((element, _)) = tag.element() {
            let name = element.name().into_inner();
            if !name.starts_with(|c: char| c.is_alphabetic() || "_:".contains(c)) {
                return Misread::at(start, "a `<` starts no tag");
            } else if open.len() == DEEPEST {
                return Err(Misread::TooDeep);
            } else if let Some(parent) = open.last_mut() {
                parent.start_child(name, tag.lead.unwrap_or(start), start);
            }
            open.push(Open { start, ..Open::default() });
        }
        match (&tag.event, open.last()) {
            (Event::End(_) | Event::Empty(_), _) => {
                let children = open.pop().unwrap_or_default().children.into_iter();
                let weighed =
                    children.map(|it| survey.weigh(it.name.as_bytes(), it.group, it.inside));
                let best = weighed.fold(None, larger);
                match open.last_mut() {
                    Some(parent) => parent.end_child(end, best),
                    None => found = Some(best),
                }
            }
            (Event::Eof, Some(last)) => return Misread::at(last.start, "an element never closes"),
            (Event::Eof, None) => return Ok(found.flatten()),
            _ => {}
        }
    }
}

struct Siblings {
    name: Vec<u8>,
    span: Range<u64>,
}

impl Syntax for Siblings {
    fn walk<'a>(&'a self, text: &'a Text, after: Option<Record>) -> Walk<'a> {
        let mut tags = Tags::new(text, after.map_or(self.span.start, |it| it.end)..self.span.end);
        Box::new(move || {
            loop {
                let tag = tags.next()?;
                let (start, lead) = (tag.units.start, tag.lead);
                let is_row = match (tag.element(), &tag.event) {
                    (Some((element, _)), _) => element.name().as_ref().as_bytes() == self.name,
                    (_, Event::Eof) => return Ok(None),
                    _ => false,
                };
                if matches!(tag.event, Event::Start(_)) {
                    tags.pass_element(|_| false)?;
                }
                if is_row {
                    return Ok(Some(Record::alone(lead.unwrap_or(start), start..tags.position())));
                }
            }
        })
    }
}
