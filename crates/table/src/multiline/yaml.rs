//! YAML: a row is a document, an item of a list, or else a member of a map.

use std::sync::Arc;

use super::indentation::{Block, Survey};
use super::walk::{Patterns, outline, pattern};
use crate::Source;
use crate::index::Text;
use crate::records::{ParseError, Readings, Records, Sort};

pub fn read(text: Text, wanted: Option<&str>) -> Result<Readings, ParseError> {
    let Survey { documents, lists, top, widest, .. } = Survey::of(&text)?;
    let list = |it: &Block| table(&text, it, true);
    if let Some(wanted) = wanted {
        let names =
            lists.iter().map(|it| text.text(it.key.clone())).collect::<Result<Vec<_>, _>>()?;
        let found = lists.iter().zip(&names).filter(|it| it.1.eq_ignore_ascii_case(wanted));
        let found = found.map(|it| it.0).max_by_key(|it| it.count).map(list).transpose()?;
        return found.map(|it| vec![vec![it]]).ok_or(ParseError::NoRecords(names));
    } else if documents > 1 {
        let patterns = Patterns { starts_at_top: true, ..patterns(r"---\s", "%", 0)? };
        let all = outline(text.clone(), patterns, 0..text.size(), "documents of YAML", [0; 2])?;
        return Ok(vec![vec![Arc::new(all)]]);
    }
    let (keys, longest) =
        (widest.as_ref().map(|it| it.count), lists.iter().map(|it| it.count).max());
    let in_lists: u64 = lists.iter().map(|it| it.units.end - it.units.start).sum();
    let mut all: Readings = vec![lists.iter().map(list).collect::<Result<_, _>>()?];
    let top = top.filter(|top| widest.as_ref().is_some_and(|it| it.units != top.units));
    for map in widest.iter().chain(&top) {
        all.push(vec![table(&text, map, false)?]);
    }
    if keys > longest && 2 * in_lists < text.size() {
        all.swap(0, 1);
    }
    all.retain(|it| !it.is_empty());
    if all.is_empty() { Err(ParseError::NoRecords(Vec::new())) } else { Ok(all) }
}

/// For records that are indented so far.
fn patterns(first: &str, outside: &str, indent: usize) -> Result<Patterns, ParseError> {
    let first = pattern(first).ok_or(ParseError::NoRecords(Vec::new()))?;
    let (outside, remark) = (pattern(outside), pattern(&format!(" {{0,{indent}}}#")));
    Ok(Patterns { outside, remark, ..Patterns::new(first) })
}

fn table(text: &Text, block: &Block, is_list: bool) -> Result<Arc<dyn Records>, ParseError> {
    let (Block { indent, units, exceptions, .. }, name) = (block, text.text(block.key.clone())?);
    let (first, records, nothing) = match is_list {
        true => (format!(r"[ \t]{{{indent}}}-\s"), "items", "[]"),
        false => (format!(r" {{{indent}}}(?:[^\s#-]|-\S)"), "keys", "{}"),
    };
    let of_key = if name.is_empty() { String::new() } else { format!(" under \"{name}\"") };
    let patterns = Patterns {
        exceptions: exceptions.clone(),
        ..patterns(&first, r"(?:---|\.\.\.)\s", *indent)?
    };
    let mut outline =
        outline(text.clone(), patterns, units.clone(), &format!("{records}{of_key}"), [0; 2])?;
    // Without this, the value would be `null`.
    outline.when_empty =
        format!("{}{nothing}\n", " ".repeat(indent + usize::from(!name.is_empty())));
    outline.about.sort = match (is_list, name.is_empty()) {
        (true, true) => Sort::Table,
        (true, false) => Sort::Inner,
        (false, _) => Sort::Text,
    };
    outline.about.name = name;
    Ok(Arc::new(outline))
}
