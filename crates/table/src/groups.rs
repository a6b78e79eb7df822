//! Which array, or which group of sibling elements, holds a document's rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use crate::index::Text;
use crate::records::ParseError;

/// A group of so many is a table, even if one of its records holds a longer list.
const FEWEST_ROWS: usize = 10;
const MOST_NAMES: usize = 100;
const NAMES_OFFERED: usize = 5;

#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// Where its name is spelled.
    pub name: Range<u64>,
    /// From the start of its first record to the end of its last.
    pub span: Range<u64>,
    pub count: usize,
}

impl Group {
    fn size(&self) -> u64 {
        self.span.end - self.span.start
    }
}

/// Of two groups that lie apart, the one with more records.
pub(crate) fn larger(one: Option<Group>, other: Option<Group>) -> Option<Group> {
    other.into_iter().chain(one).max_by_key(|group| (group.count, group.size()))
}

/// Hears of each group as it ends, the inner ones first.
pub(crate) struct Chooser<'a> {
    text: &'a Text,
    wanted: Option<Vec<u8>>,
    /// The largest group of each name.
    names: BTreeMap<Vec<u8>, Group>,
}

impl<'a> Chooser<'a> {
    pub fn new(text: &'a Text, wanted: Option<&str>) -> Self {
        Self { text, wanted: wanted.map(|name| text.spell(name)), names: BTreeMap::new() }
    }

    /// The better of `group` and of the best one `inside` its records.
    pub fn weigh(&mut self, name: &[u8], group: Group, inside: Option<Group>) -> Option<Group> {
        if group.count > 1 && !name.is_empty() {
            let has_room = self.names.len() < MOST_NAMES;
            match self.names.get_mut(name) {
                Some(known) if known.count < group.count => *known = group.clone(),
                None if has_room => drop(self.names.insert(name.to_owned(), group.clone())),
                _ => {}
            }
        }
        if let Some(wanted) = &self.wanted {
            let without_prefix = name.rsplit(|byte| *byte == b':').next().unwrap_or(name);
            let is_wanted = [name, without_prefix].iter().any(|it| it.eq_ignore_ascii_case(wanted));
            return larger(Some(group).filter(|_| is_wanted), inside);
        }
        // The points of one polygon are no table, however many they are.
        let is_detail = |it: &Group| group.count >= FEWEST_ROWS && 2 * it.size() < group.size();
        inside.filter(|it| it.count > group.count && !is_detail(it)).or(Some(group))
    }

    /// The name of a group beside `table` with just as many records, as the columns of one have.
    pub fn as_long_as(&self, table: &Group) -> io::Result<Option<String>> {
        let is_apart =
            |it: &Group| it.span.end <= table.span.start || table.span.end <= it.span.start;
        let is_as_long = |it: &Group| it.count == table.count && it.count >= FEWEST_ROWS;
        let other = self.names.values().find(|it| is_as_long(it) && is_apart(it));
        other.map(|it| self.text.text(it.name.clone())).transpose()
    }

    /// The `best` group, its name, and the names of the largest others.
    pub fn conclude(self, best: Option<Group>) -> Result<(Group, String, Vec<String>), ParseError> {
        let best = best.filter(|best| best.count > 0);
        let mut groups = Vec::from_iter(self.names.into_values());
        groups.sort_by_key(|group| Reverse(group.count));
        let names = groups.into_iter().take(NAMES_OFFERED).map(|it| self.text.text(it.name));
        let mut others = names.collect::<io::Result<Vec<_>>>()?;
        let Some(best) = best else { return Err(ParseError::NoRecords(others)) };
        let name = self.text.text(best.name.clone())?;
        others.retain(|other| *other != name);
        Ok((best, name, others))
    }
}
