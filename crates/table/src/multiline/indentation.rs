//! The lists and maps of YAML, by indentation alone, so that a row that does not parse can be found.

use std::io;
use std::ops::Range;

use super::walk::Window;
use crate::Source;
use crate::error::MOST_TABLES;
use crate::index::Text;

/// No table is indented further, and no map is looked for within more others.
const DEEPEST: usize = 64;
const MOST_OUTER_MAPS: usize = 3;

/// Lines that are indented alike: the items of a list, or the keys of a map.
#[derive(Clone, Default)]
pub struct Block {
    /// The units of the key above it.
    pub key: Range<u64>,
    pub indent: usize,
    pub units: Range<u64>,
    pub count: usize,
    /// How many of a map's values are on lines of their own.
    pub nested: usize,
    /// The lines that start an item and are indented otherwise, or are indented so and start none.
    pub exceptions: Vec<u64>,
}

#[derive(Default)]
pub struct Survey {
    pub documents: usize,
    /// The outermost ones.
    pub lists: Vec<Block>,
    /// The outermost one, and the one with the most nested values, or else the most keys.
    pub top: Option<Block>,
    pub widest: Option<Block>,
    /// From the outermost: the maps, and the indentation of the lists within the present item.
    open_maps: Vec<Block>,
    inner_lists: Vec<usize>,
    is_in_list: bool,
    /// The least indentation of its items, which is that of all unless one has slipped.
    margin: usize,
    /// The column and the units of a key whose value is still to come.
    key: Option<(usize, Range<u64>)>,
    /// Lines that are indented further than this go on with a text. A plain one holds no key.
    text_from: Option<usize>,
    is_plain: bool,
}

struct Line<'a> {
    start: u64,
    indent: usize,
    /// The column of each dash that starts it.
    dashes: Vec<usize>,
    /// Where its key is.
    key: Option<Range<usize>>,
    /// What follows, without an anchor, a tag or a comment.
    value: &'a [u8],
}

impl<'a> Line<'a> {
    fn of(text: &'a [u8], start: u64) -> Self {
        let column = |rest: &[u8]| text.len() - rest.len();
        let (mut rest, mut dashes) = (text.trim_ascii_start(), Vec::new());
        let indent = column(rest);
        while let [b'-'] | [b'-', b' ' | b'\t', ..] = rest {
            dashes.push(column(rest));
            rest = rest[1..].trim_ascii_start();
        }
        let quoted = match rest {
            [quote @ (b'"' | b'\''), more @ ..] => {
                memchr::memchr(*quote, more).map_or(rest.len(), |it| it + 1)
            }
            [b'{' | b'[', ..] => rest.len(),
            _ => 0,
        };
        let ends_key =
            |at: &usize| rest[*at] == b':' && rest.get(at + 1).is_none_or(|it| *it == b' ');
        let length = (quoted..rest.len()).find(ends_key);
        let key = length.map(|it| column(rest)..column(rest) + it);
        rest = rest[length.map_or(0, |it| it + 1)..].trim_ascii();
        while let [b'&' | b'!', ..] = rest {
            rest = rest[memchr::memchr(b' ', rest).unwrap_or(rest.len())..].trim_ascii_start();
        }
        Self { start, indent, dashes, key, value: if rest.starts_with(b"#") { b"" } else { rest } }
    }
}

impl Survey {
    pub fn of(text: &Text) -> io::Result<Self> {
        let (mut window, mut is_new) = (Window::new(text, 0..text.size())?, true);
        let mut it = Self { key: Some((0, 0..0)), ..Self::default() };
        while let Some(line) = window.line() {
            match line.trim_ascii_end() {
                [b'-', b'-', b'-'] | [b'-', b'-', b'-', b' ', ..] | b"..." => is_new = true,
                [b'%', ..] if is_new => {}
                line if matches!(line.trim_ascii_start(), [] | [b'#', ..]) => {}
                line => {
                    it.documents += usize::from(std::mem::take(&mut is_new));
                    it.take(&Line::of(line, window.units().start), line, text.size());
                }
            }
            window.advance()?;
        }
        it.close_maps(None, text.size());
        Ok(it)
    }

    fn take(&mut self, line: &Line, text: &[u8], end: u64) {
        let may_be_text = !self.is_plain || line.key.is_none();
        let is_text = may_be_text && self.text_from.is_some_and(|it| line.indent > it);
        let above = self.key.clone().filter(|it| it.0 <= line.indent);
        let has_dash = !line.dashes.is_empty();
        if !is_text {
            self.inner_lists.retain(|it| *it < line.indent + usize::from(has_dash));
        }
        let block = |key| Block {
            key,
            indent: line.indent,
            units: line.start..end,
            count: 1,
            ..Block::default()
        };
        // A dash that no key asks for is an item that has slipped.
        let goes_on = self.is_in_list || has_dash && above.is_none() && !is_text;
        if let Some(list) = self.lists.last_mut().filter(|_| goes_on) {
            let is_inner = is_text
                || above.is_some() && line.indent > self.margin
                || self.inner_lists.contains(&line.indent);
            let lacks_space = line.indent == list.indent && text[line.indent] == b'-';
            let is_item = (has_dash || lacks_space) && !is_inner;
            self.is_in_list =
                has_dash || is_item || line.indent > self.margin || list.key.is_empty();
            list.count += usize::from(is_item);
            list.units.end = if self.is_in_list { end } else { line.start };
            list.exceptions.extend(
                (is_item != (has_dash && line.indent == list.indent)).then_some(line.start),
            );
            if is_item {
                self.inner_lists.clear();
                self.margin = self.margin.min(line.indent);
            } else if has_dash && !is_text {
                self.inner_lists.push(line.indent);
            }
        } else if let Some((_, key)) = above
            .clone()
            .or(Some((0, 0..0)))
            .filter(|_| has_dash && !is_text && line.indent < DEEPEST)
        {
            (self.is_in_list, self.margin) = (self.lists.len() < MOST_TABLES, line.indent);
            self.lists.extend(self.is_in_list.then(|| block(key)));
        }
        if is_text {
            return;
        }
        self.inner_lists.extend(line.dashes.iter().skip(1));
        if !self.is_in_list && !has_dash && line.key.is_some() {
            self.close_maps(Some(line.indent), line.start);
            let has_room = self.open_maps.len() <= MOST_OUTER_MAPS && line.indent < DEEPEST;
            match (self.open_maps.last_mut().filter(|it| it.indent == line.indent), above) {
                (Some(map), _) => map.count += 1,
                (None, Some((_, key))) if has_room => self.open_maps.push(block(key)),
                _ => {}
            }
            let own = self.open_maps.last_mut().filter(|it| it.indent == line.indent);
            own.into_iter().for_each(|it| it.nested += usize::from(line.value.is_empty()));
        }
        let owner = line.key.as_ref().map(|it| it.start).or(line.dashes.last().copied());
        let key = line.key.clone().unwrap_or_default();
        let units = line.start + key.start as u64..line.start + key.end as u64;
        self.key = owner.filter(|_| line.value.is_empty()).map(|column| (column, units));
        self.is_plain = !matches!(line.value, [b'"' | b'\'' | b'|' | b'>' | b'[' | b'{', ..]);
        self.text_from = owner.or(line.indent.checked_sub(1)).filter(|_| !line.value.is_empty());
    }

    /// Ends, at this unit, those that are indented further than `indent`, or all.
    fn close_maps(&mut self, indent: Option<usize>, end: u64) {
        while let Some(mut map) = self.open_maps.pop_if(|it| Some(it.indent) > indent) {
            map.units.end = end;
            let size = |it: &Block| (it.nested * usize::from(it.nested > 1), it.count);
            if self.widest.as_ref().is_none_or(|it| size(it) <= size(&map)) {
                self.widest = Some(map.clone());
            }
            if self.open_maps.is_empty() {
                self.top.get_or_insert(map);
            }
        }
    }
}
