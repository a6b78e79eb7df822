//! Which arrays and objects of a document may be tables. The loader says which one is at fault.

use std::ops::Range;

use firstbad_verdict::text::inline;

use super::scanner::Scanner;
use crate::error::{FEWEST_ROWS, MOST_TABLES};
use crate::index::Text;
use crate::records::ParseError;

/// No table is looked for deeper than this, or among more arrays and objects.
const DEEPEST_TABLE: usize = 32;
const MOST_NODES: usize = 100_000;
const LONGEST_KEY: u64 = 256;
/// The bit of strings among the types of some values.
const TEXT: u8 = 1;

#[derive(Clone, PartialEq)]
pub enum Shape {
    /// The items after the brackets that end here.
    Items(Vec<u64>),
    /// The same for each column, with its name.
    Columns(Vec<(String, u64)>),
}

#[derive(Clone, PartialEq)]
pub struct Found {
    pub name: String,
    /// The keys that lead to it.
    pub path: String,
    pub shape: Shape,
    pub is_keyed: bool,
    /// Its rows are objects, or are stored by columns.
    pub has_records: bool,
    pub note: Option<String>,
    /// The rows of its longest group.
    longest: usize,
}

/// An array or an object.
#[derive(Default)]
struct Node {
    /// Its key, or else the nearest one above it.
    name: String,
    path: String,
    is_keyed: bool,
    /// From after its first bracket to the end of its last item.
    span: Range<u64>,
    count: usize,
    objects: usize,
    /// A bit for each type among its items, apart from `null`.
    types: u8,
    first_key: Vec<u8>,
    /// The arrays and objects among its first items.
    inner: Vec<Node>,
}

struct Survey<'a> {
    text: &'a Text,
    scanner: Scanner<'a, Text>,
    nodes: usize,
    /// The key that is asked for, and the arrays and objects that have it.
    wanted: Option<(String, Vec<Found>)>,
}

impl<'a> Survey<'a> {
    fn of(text: &'a Text, top: u64, wanted: Option<&str>) -> Result<(Self, Node), ParseError> {
        let wanted = wanted.map(|it| (it.to_lowercase(), Vec::new()));
        let mut survey = Self { text, scanner: Scanner::new(text), nodes: 0, wanted };
        let Some(b'[' | b'{') = survey.scanner.cursor.at(top)? else {
            return Err(ParseError::NoRecords(Vec::new()));
        };
        let node = survey.node(top, Node::default(), 0)?;
        Ok((survey, node))
    }

    fn node(&mut self, at: u64, mut node: Node, depth: usize) -> Result<Node, ParseError> {
        (node.is_keyed, node.span) = (self.scanner.cursor.at(at)? == Some(b'{'), at + 1..at + 1);
        let is_wanted = self.wanted.as_ref().is_some_and(|it| it.0 == node.name.to_lowercase());
        let looked_into = if node.is_keyed { MOST_TABLES } else { FEWEST_ROWS };
        while let Some(start) = self.scanner.next_item(node.span.end)? {
            let (key, value) = self.scanner.member(start, node.is_keyed)?;
            let key = key.start + 1..key.end.saturating_sub(1).min(key.start + LONGEST_KEY);
            let first = self.scanner.cursor.at(value)?.unwrap_or_default();
            if node.count == 0 && node.is_keyed {
                node.first_key = self.scanner.cursor.bytes(key.clone())?;
            }
            node.count += 1;
            node.objects += usize::from(first == b'{');
            node.types |= match first {
                b'n' => 0,
                b'"' => TEXT,
                b'[' | b'{' => 2,
                b't' | b'f' => 4,
                _ => 8,
            };
            let is_kept = node.count <= looked_into && self.nodes < MOST_NODES;
            let is_open = !is_wanted && (is_kept || self.wanted.is_some()) && depth < DEEPEST_TABLE;
            if !is_open || !matches!(first, b'[' | b'{') {
                node.span.end = self.scanner.pass_value(value)?;
                continue;
            }
            let own = node.is_keyed.then(|| self.scanner.cursor.bytes(key.clone())).transpose()?;
            let name = match own {
                // Other characters stand as letters, so only the file has a name as it is.
                Some(_) if is_kept => self.text.text(key)?,
                Some(spelled) => self.spelled_out(&spelled),
                None => node.name.clone(),
            };
            let path = format!("{}/{}", node.path, if node.is_keyed { &name } else { "" });
            self.nodes += usize::from(is_kept);
            let inner = self.node(value, Node { name, path, ..Node::default() }, depth + 1)?;
            node.span.end = self.scanner.pass_blanks(inner.span.end)? + 1;
            node.inner.extend(is_kept.then_some(inner));
        }
        if let Some((_, all)) = self.wanted.as_mut().filter(|_| is_wanted) {
            join(all, node.table());
        }
        Ok(node)
    }

    /// The wanted name if a key is spelled as that, and otherwise none.
    fn spelled_out(&self, key: &[u8]) -> String {
        let wanted = self.wanted.iter().map(|it| &it.0);
        wanted.filter(|it| self.text.spell(it).eq_ignore_ascii_case(key)).cloned().collect()
    }
}

/// Adds a table, or else its rows to the one that has its path.
fn join(all: &mut Vec<Found>, found: Found) {
    let has_room = all.len() < MOST_TABLES;
    let is_alike = |it: &&mut Found| it.path == found.path && it.is_keyed == found.is_keyed;
    match (all.iter_mut().rfind(is_alike), &found.shape) {
        (Some(Found { shape: Shape::Items(groups), longest, .. }), Shape::Items(more)) => {
            groups.extend(more);
            *longest = found.longest.max(*longest);
        }
        _ if has_room => all.push(found),
        _ => {}
    }
}

impl Node {
    fn table(&self) -> Found {
        Found {
            name: self.name.clone(),
            path: self.path.clone(),
            shape: Shape::Items(vec![self.span.start]),
            is_keyed: self.is_keyed,
            has_records: 2 * self.objects > self.count,
            note: None,
            longest: self.count,
        }
    }

    /// Whether it is an object of records by their keys.
    fn has_keyed_records(&self) -> bool {
        let size = |it: &Self| it.span.end - it.span.start;
        let are_alike = self.inner.windows(2).all(|it| it[0].first_key == it[1].first_key);
        let is_even = self.inner.iter().all(|it| 2 * size(it) < size(self));
        self.count > MOST_TABLES
            || self.objects > 1
                && 2 * self.objects > self.count
                && (are_alike || self.count >= FEWEST_ROWS && is_even)
    }

    /// Its members that are the columns of one table.
    fn columns(&self) -> Vec<&Self> {
        // Texts that are as many as the cells of a row beside them.
        let is_header = |names: &Self| {
            let mut rows = self.inner.iter().filter_map(|it| it.inner.first());
            names.types == TEXT && rows.any(|it| !it.is_keyed && it.count == names.count)
        };
        let like = |one: &Self| {
            let is_alike = |it: &&Self| {
                it.count == one.count && it.first_key == one.first_key && !is_header(it)
            };
            Vec::from_iter(self.inner.iter().filter(is_alike))
        };
        let longest = self.inner.iter().filter(|it| it.count > 1 && like(it).len() > 1);
        let Some(one) = longest.max_by_key(|it| it.count) else { return Vec::new() };
        let (all, is_number) =
            (like(one), |key: &[u8]| key.first().is_some_and(u8::is_ascii_digit));
        // A column has values of one type, where a record has several.
        let uniform = all.iter().filter(|it| it.types.count_ones() < 2).count();
        let are_columns = match one.is_keyed {
            false => all.iter().any(|it| it.objects == 0),
            true if is_number(&one.first_key) => !is_number(&self.first_key),
            true => one.count >= FEWEST_ROWS.max(all.len() + 1) && 2 * uniform >= all.len(),
        };
        if are_columns && self.count <= MOST_TABLES { all } else { Vec::new() }
    }

    /// What to say of two arrays that are nearly as long, as columns are if one has lost a value.
    fn uneven_columns(&self) -> Option<String> {
        let is_column = |it: &&Self| self.is_keyed && !it.is_keyed && it.objects == 0;
        let longest = self.inner.iter().filter(is_column).max_by_key(|it| it.count)?;
        let is_nearly = |it: &&Self| it.count < longest.count && 10 * it.count >= 9 * longest.count;
        let [one, other] = [longest, self.inner.iter().filter(is_column).find(is_nearly)?]
            .map(|it| format!("{} has {}", inline(&it.name), it.count));
        Some(format!(
            "Its arrays differ in length, as no columns of a table may: {one} values, {other}."
        ))
    }

    /// Tables that do not overlap. If it `goes_deep`, a few records give way to a longer list inside.
    fn tables(&self, goes_deep: bool) -> Vec<Found> {
        let columns = if self.is_keyed && goes_deep { self.columns() } else { Vec::new() };
        let mut inner = Vec::from_iter(columns.first().map(|first| Found {
            shape: Shape::Columns(
                columns.iter().map(|it| (it.name.clone(), it.span.start)).collect(),
            ),
            name: if self.name.is_empty() { "the columns".into() } else { self.name.clone() },
            is_keyed: first.is_keyed,
            has_records: true,
            longest: first.count,
            ..self.table()
        }));
        let is_table = columns.is_empty() && (!self.is_keyed || self.has_keyed_records());
        if !is_table || goes_deep && self.count < FEWEST_ROWS {
            let others = self.inner.iter().filter(|it| !columns.iter().any(|c| c.span == it.span));
            others.flat_map(|it| it.tables(goes_deep)).for_each(|it| join(&mut inner, it));
        }
        if let Some(note) = self.uneven_columns() {
            inner.iter_mut().for_each(|it| it.note = Some(note.clone()));
        }
        let is_longer = |it: &Found| it.longest > self.count && (it.has_records || self.count == 1);
        match self.count {
            0 => Vec::new(),
            _ if !is_table || inner.iter().any(is_longer) => inner,
            _ => vec![self.table()],
        }
    }

    /// The object with the most members.
    fn widest(&self) -> &Self {
        let inner = self.inner.iter().filter(|it| it.is_keyed).map(Self::widest);
        inner.rev().chain([self]).max_by_key(|it| it.count).unwrap_or(self)
    }
}

/// The ways to cut the document at `top` into tables, the likeliest first. Where it has none, one
/// that `takes_members` has those of an object for its rows.
pub fn readings(text: &Text, top: u64, takes_members: bool) -> Result<Vec<Vec<Found>>, ParseError> {
    let (_, top) = Survey::of(text, top, None)?;
    let (mut all, widest) = (vec![top.tables(true), top.tables(false)], top.widest());
    let longest = all[0].iter().map(|it| it.longest).max();
    if takes_members && widest.count > longest.map_or(0, |it| it.max(FEWEST_ROWS)) {
        all.push(vec![widest.table()]);
    }
    all.retain(|it| !it.is_empty());
    all.dedup();
    if all.is_empty() { Err(ParseError::NoRecords(Vec::new())) } else { Ok(all) }
}

/// The arrays or objects that have this key.
pub fn named(text: &Text, top: u64, name: &str) -> Result<Found, ParseError> {
    let (survey, top) = Survey::of(text, top, Some(name))?;
    let found = survey.wanted.into_iter().flat_map(|it| it.1).filter(|it| it.longest > 0);
    found.max_by_key(|it| it.longest).ok_or_else(|| {
        let mut others = top.tables(true);
        others.sort_by_key(|it| std::cmp::Reverse(it.longest));
        ParseError::NoRecords(others.into_iter().map(|it| it.name).collect())
    })
}
