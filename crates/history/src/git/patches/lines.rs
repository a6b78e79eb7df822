//! The three-way merge of a file's lines.
//!
//! Git takes edits to neighbouring lines for a conflict. An undo would then erase later work that it
//! need not touch, and perhaps the real bug with it. Here only edits to the same lines conflict.

use std::ops::Range;

use firstbad_search::test_code::is_test_edit;
use imara_diff::{Algorithm, Diff, InternedInput};

/// Some lines of the older text, and the text that takes their place.
#[derive(Clone)]
pub struct Edit<'a> {
    pub lines: Range<usize>,
    pub added: Vec<&'a [u8]>,
}

pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

pub fn edits<'a>(older: &'a [u8], newer: &'a [u8]) -> Vec<Edit<'a>> {
    let (input, added) = (InternedInput::new(older, newer), lines(newer));
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let range = |lines: Range<u32>| lines.start as usize..lines.end as usize;
    diff.hunks()
        .map(|it| Edit { lines: range(it.before), added: added[range(it.after)].into() })
        .collect()
}

/// These `lines` of `base`, with the ascending `edits` among them.
fn apply<'a>(
    base: &[&[u8]],
    lines: Range<usize>,
    edits: impl Iterator<Item = &'a Edit<'a>>,
) -> Vec<u8> {
    let (mut text, mut done) = (Vec::<&[u8]>::new(), lines.start);
    for edit in edits {
        text.extend(base[done..edit.lines.start].iter().chain(&edit.added));
        done = edit.lines.end;
    }
    [text, base[done..lines.end].into()].concat().concat()
}

impl<'a> Edit<'a> {
    /// So many lines for as many are taken for an edit to each.
    fn by_line(self) -> Vec<Self> {
        let each = self.lines.clone().zip(&self.added);
        let each = each.map(|(line, added)| Self { lines: line..line + 1, added: vec![added] });
        if self.lines.len() == self.added.len() { each.collect() } else { vec![self] }
    }

    /// `later` starts no earlier. Neighbours that add the same line may be one edit, made twice.
    fn meets(&self, later: &Self) -> bool {
        let is_insertion = |edit: &Self| edit.lines.is_empty();
        let shares_a_line = || later.added.iter().any(|line| self.added.contains(line));
        later.lines.start < self.lines.end
            || later.lines.start == self.lines.end
                && (is_insertion(self) && is_insertion(later)
                    || (is_insertion(self) || is_insertion(later)) && shares_a_line())
    }
}

/// `ours` with the change from `base` to `theirs`, which has its way in each conflict, and their number.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> (Vec<u8>, usize) {
    let of = |(side, text)| {
        edits(base, text).into_iter().flat_map(Edit::by_line).map(move |it| (side, it))
    };
    let mut all = Vec::from_iter([ours, theirs].into_iter().enumerate().flat_map(of));
    all.sort_by_key(|(_, edit)| (edit.lines.start, edit.lines.end));
    let (base, mut rest) = (lines(base), &all[..]);
    let (mut merged, mut done, mut conflicts) = (Vec::new(), 0, 0);
    while let Some((_, first)) = rest.first() {
        let (mut reach, mut size) = ([None::<&Edit>; 2], 0);
        for (side, edit) in rest {
            if size > 0 && !reach[1 - side].is_some_and(|other| other.meets(edit)) {
                break;
            }
            (reach[*side], size) = (Some(edit), size + 1);
        }
        let group = rest.split_off(..size).unwrap_or_default();
        let end = group.iter().map(|(_, edit)| edit.lines.end).fold(done, usize::max);
        let [ours, theirs] = [0, 1].map(|wanted| {
            let own = group.iter().filter(|(side, _)| *side == wanted).map(|(_, edit)| edit);
            reach[wanted].map(|_| apply(&base, first.lines.start..end, own))
        });
        conflicts += usize::from(ours.is_some() && theirs.is_some() && ours != theirs);
        for part in [base[done..first.lines.start].concat(), theirs.or(ours).unwrap_or_default()] {
            append(&mut merged, &part);
        }
        done = end;
    }
    append(&mut merged, &base[done..].concat());
    (merged, conflicts)
}

/// A last line without its line feed may be the last no longer.
fn append(text: &mut Vec<u8>, part: &[u8]) {
    if !part.is_empty() && text.last().is_some_and(|&last| last != b'\n') {
        text.push(b'\n');
    }
    text.extend(part);
}

/// `older` with those of the edits towards `newer` that are about tests.
pub fn with_tests(older: &[u8], newer: &[u8]) -> Vec<u8> {
    let (base, text) =
        (lines(older), |lines: &[&[u8]]| String::from_utf8_lossy(&lines.concat()).into_owned());
    let mut edits = edits(older, newer);
    edits.retain(|edit| is_test_edit(&text(&base[..edit.lines.start]), &text(&edit.added)));
    apply(&base, 0..base.len(), edits.iter())
}

#[cfg(test)]
mod tests {
    use super::merge;

    fn merged(texts: [&str; 3]) -> (String, usize) {
        let lines = |text: &str| String::from_iter(text.chars().flat_map(|c| [c, '\n']));
        let [base, ours, theirs] = texts.map(lines);
        let (text, conflicts) = merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes());
        (String::from_utf8(text).unwrap().replace('\n', ""), conflicts)
    }

    #[test]
    fn only_edits_to_the_same_lines_conflict() {
        for (texts, text, conflicts) in [
            (["abc", "Abc", "aBc"], "ABc", 0),
            (["abc", "Abc", "abcd"], "Abcd", 0),
            (["abc", "aXc", "aXc"], "aXc", 0),
            (["abc", "XYc", "aBc"], "XBc", 1),
            (["abcde", "aXe", "aBcDe"], "aBcDe", 1),
            (["ac", "aXc", "abc"], "abc", 1),
            (["acd", "abXd", "abcd"], "abcd", 1),
            (["", "a", "b"], "b", 1),
        ] {
            assert_eq!(merged(texts), (text.into(), conflicts), "{texts:?}");
        }
    }

    #[test]
    fn a_side_that_changes_nothing_or_the_same_gives_the_other() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [a, b, c] = [(); 3]
                .map(|()| String::from_iter((0..rng.usize(..9)).map(|_| rng.char('a'..'e'))));
            for texts in [[&*a, &a, &b], [&a, &b, &a], [&a, &b, &b]] {
                assert_eq!(merged(texts), (b.clone(), 0), "{texts:?}");
            }
            assert!(merged([&a, &b, &c]).0.len() <= b.len() + c.len() + a.len());
        }
    }
}
