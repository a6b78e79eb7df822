//! Which rows a fragment holds.

use firstbad_search::rows::pieces::{Pieces, is_row, rows_before};
use firstbad_verdict::text::some_of;

/// Such as `rows 1-2048 without row 17`.
pub fn fragment(pieces: &[Pieces], has_blank_before: impl Fn(usize) -> bool) -> String {
    let (mut held, mut bare): (Vec<[usize; 2]>, Vec<_>) = Default::default();
    for run in pieces.iter().filter(|run| rows_before(run.end) > rows_before(run.start)) {
        let first = rows_before(run.start) + 1;
        if is_row(run.start) && has_blank_before(first) {
            bare.push([first, first]);
        }
        match held.last_mut() {
            Some([_, last]) if *last + 1 == first => *last = rows_before(run.end),
            _ => held.push([first, rows_before(run.end)]),
        }
    }
    let gaps: Vec<_> = held.windows(2).map(|pair| [pair[0][1] + 1, pair[1][0] - 1]).collect();
    let mut words = match held[..] {
        [] => "the header".to_owned(),
        [[first, _], .., [_, last]] if size(&gaps) < size(&held) => {
            format!("{} without {}", listed(&[[first, last]]), listed(&gaps))
        }
        _ => listed(&held),
    };
    if pieces.last().is_some_and(|run| is_row(run.end)) {
        words += " and the next blank line";
    }
    match bare.len() {
        0 => words,
        1 => format!("{words}, less the blank line before {}", listed(&bare)),
        _ => format!("{words}, less the blank lines before {}", listed(&bare)),
    }
}

fn size(spans: &[[usize; 2]]) -> usize {
    spans.iter().map(|[first, last]| last - first + 1).sum()
}

fn listed(spans: &[[usize; 2]]) -> String {
    let name = |[first, last]: &[usize; 2]| {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    };
    let names: Vec<_> = spans.iter().map(name).collect();
    format!("{} {}", if size(spans) == 1 { "row" } else { "rows" }, some_of(&names, 5))
}
