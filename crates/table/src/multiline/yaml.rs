//! YAML: a row is a document, an item of a list, or else a member of a map. Only indentation is read,
//! so a row that does not parse can be found.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;

use super::walk::{Patterns, Window, outline, pattern};
use crate::Source;
use crate::error::MOST_TABLES;
use crate::index::Text;
use crate::records::{ParseError, Readings, Records, Sort};

/// No table is indented further.
const DEEPEST: usize = 64;

/// A key whose value is on the next lines, and is text if the second group matches.
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^ *(.*?):(?: +[&!]\S*)*( +[|>][-+0-9]*)?(?: +#.*)? *$").expect("it is ours")
});

/// Lines that are indented alike: the items of a list, or the keys of a map.
#[derive(Clone, Default)]
struct Block {
    name: String,
    indent: usize,
    units: Range<u64>,
    count: usize,
}

#[derive(Default)]
struct Survey {
    documents: usize,
    /// The outermost ones.
    lists: Vec<Block>,
    /// The first that has several keys, or else the first.
    map: Option<Block>,
}

fn is_item(text: &[u8]) -> bool {
    matches!(text, [b'-'] | [b'-', b' ' | b'\t', ..])
}

impl Survey {
    fn of(text: &Text) -> Result<Self, ParseError> {
        let (mut window, mut it) = (Window::new(text, 0..text.size())?, Self::default());
        // The units of the key on the line before; the indentation of one whose value is text.
        let (mut key, mut text_from) = (Some(0..0), None);
        let (mut is_new, mut is_in_list, mut maps) = (true, false, Vec::<Block>::new());
        while let Some(line) = window.line() {
            let (start, rest) = (window.units().start, line.trim_ascii());
            let indent = line.len() - line.trim_ascii_start().len();
            let is_marker = indent == 0
                && matches!(rest, [b'-', b'-', b'-'] | [b'-', b'-', b'-', b' ', ..] | b"...");
            is_new |= is_marker;
            if matches!(rest, [] | [b'#', ..])
                || is_marker
                || is_new && rest[0] == b'%'
                || text_from.is_some_and(|it| indent > it)
            {
                window.advance()?;
                continue;
            }
            it.documents += usize::from(std::mem::take(&mut is_new));
            if let Some(list) = it.lists.last_mut().filter(|_| is_in_list) {
                is_in_list = indent > list.indent || indent == list.indent && is_item(rest);
                list.count += usize::from(is_in_list && indent == list.indent);
                list.units.end = if is_in_list { text.size() } else { start };
            }
            let block = |name| Block { name, indent, units: start..text.size(), count: 1 };
            let above = key.take().filter(|_| !is_in_list && indent < DEEPEST);
            if let Some(key) = above.clone().filter(|_| is_item(rest)) {
                is_in_list = it.lists.len() < MOST_TABLES;
                it.lists.extend(is_in_list.then_some(block(text.text(key)?)));
            } else if !is_in_list && !is_item(rest) {
                // Only the maps on the way to the first with several keys are followed.
                maps.retain(|map| map.indent <= indent);
                match (maps.last_mut(), above) {
                    (Some(map), _) if map.indent == indent => map.count += 1,
                    (Some(map), _) if map.count > 1 => {}
                    (_, Some(key)) => maps.push(block(text.text(key)?)),
                    _ => {}
                }
                let widest = maps.iter().find(|it| it.count > 1).or(maps.first());
                it.map = widest.cloned();
                let found = KEY.captures(line);
                text_from = found.as_ref().and_then(|it| it.get(2)).map(|_| indent);
                let name = found.and_then(|it| it.get(1)).map(|it| it.range());
                key = name.map(|it| start + it.start as u64..start + it.end as u64);
            }
            window.advance()?;
        }
        Ok(it)
    }
}

pub fn read(text: Text, wanted: Option<&str>) -> Result<Readings, ParseError> {
    let Survey { documents, mut lists, map } = Survey::of(&text)?;
    let list = |it: &Block| table(&text, it, true);
    if let Some(wanted) = wanted {
        let found = lists.iter().filter(|it| it.name.eq_ignore_ascii_case(wanted));
        let found = found.max_by_key(|it| it.count).map(list).transpose()?;
        let names = lists.drain(..).map(|it| it.name).collect();
        return found.map(|it| vec![vec![it]]).ok_or(ParseError::NoRecords(names));
    } else if documents > 1 {
        let patterns = Patterns { starts_at_top: true, ..patterns(r"---\s", "%")? };
        let all = outline(text.clone(), patterns, 0..text.size(), "documents of YAML", [0; 2])?;
        return Ok(vec![vec![Arc::new(all)]]);
    }
    let (keys, longest) = (map.as_ref().map(|it| it.count), lists.iter().map(|it| it.count).max());
    let in_lists: u64 = lists.iter().map(|it| it.units.end - it.units.start).sum();
    let members = map.iter().map(|it| table(&text, it, false)).collect::<Result<_, _>>()?;
    let mut all: Readings = vec![lists.iter().map(list).collect::<Result<_, _>>()?, members];
    if keys > longest && 2 * in_lists < text.size() {
        all.reverse();
    }
    all.retain(|it| !it.is_empty());
    if all.is_empty() { Err(ParseError::NoRecords(Vec::new())) } else { Ok(all) }
}

fn patterns(first: &str, outside: &str) -> Result<Patterns, ParseError> {
    let (first, outside) =
        (pattern(first).ok_or(ParseError::NoRecords(Vec::new()))?, pattern(outside));
    Ok(Patterns { first, is_typed: false, needs: None, last: None, outside, starts_at_top: false })
}

fn table(text: &Text, block: &Block, is_list: bool) -> Result<Arc<dyn Records>, ParseError> {
    let Block { name, indent, units, .. } = block;
    let (first, records, nothing) = match is_list {
        true => (format!(r" {{{indent}}}-\s"), "items", "[]"),
        false => (format!(r" {{{indent}}}(?:[^\s#-]|-\S)"), "keys", "{}"),
    };
    let of_key = if name.is_empty() { String::new() } else { format!(" under \"{name}\"") };
    let (patterns, records) =
        (patterns(&first, r"(?:---|\.\.\.)\s")?, format!("{records}{of_key}"));
    let mut outline = outline(text.clone(), patterns, units.clone(), &records, [0; 2])?;
    // Without this, the value would be `null`.
    outline.when_empty =
        format!("{}{nothing}\n", " ".repeat(indent + usize::from(!name.is_empty())));
    outline.about.name.clone_from(name);
    outline.about.sort = match (is_list, name.is_empty()) {
        (true, true) => Sort::Table,
        (true, false) => Sort::Inner,
        (false, _) => Sort::Text,
    };
    Ok(Arc::new(outline))
}
