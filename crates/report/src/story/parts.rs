//! The pieces that several sections use.

use firstbad_cli::text::count;
use firstbad_results::HistoryKind;
use firstbad_words::{SearchView, Text, code, text};

use crate::document::{Block, Column, Table};
use crate::findings::Findings;
use crate::picture::{Axis, stretch};

/// How many names a sentence lists.
pub const MOST_NAMES: usize = 50;
/// How many probes a table lists.
pub const MOST_PROBES: usize = 250;

/// A table of at most `most` rows, from the start and the end. `key` is where the result has all.
pub fn table(columns: &[Column], mut rows: Vec<Vec<Text>>, most: usize, key: &str) -> Vec<Block> {
    let omitted = rows.len().saturating_sub(most);
    let mut blocks = Vec::new();
    if omitted > 0 {
        rows.splice(most / 2..most / 2 + omitted, [vec![Text::from("…"); columns.len()]]);
        blocks.push(Block::Paragraph(text!(
            "The table leaves out {} of its lines; the result file has them, under {}.",
            omitted,
            code(key)
        )));
    }
    if !rows.is_empty() {
        blocks.insert(0, Block::Table(Table { columns: columns.to_vec(), rows }));
    }
    blocks
}

pub fn names<S: AsRef<str>>(findings: &Findings, names: &[S]) -> Text {
    Text::list(names.iter().map(|name| findings.names.code(name.as_ref())), MOST_NAMES)
}

/// What a probe gave, marked if it was not run this time.
pub fn outcome(outcome: impl Into<Text>, reused: bool) -> Text {
    text!("{}{}", outcome.into(), reused.then_some(" (journal)"))
}

/// One sentence on what was searched.
pub fn scope(findings: &Findings, search: &SearchView) -> Text {
    let size = search.builds.map_or("the builds".to_owned(), |n| count(n, findings.names.noun()));
    let Some(history) = &search.result.history else {
        return text!("The search covered {}.", size);
    };
    let place = match history.kind {
        HistoryKind::Hist => "the directory",
        HistoryKind::List => "the list",
        HistoryKind::Git if history.first_parent => "the main line of the repository",
        HistoryKind::Git => "the repository",
    };
    text!(
        "The search covered {} in {} {}, from {} to {}.",
        size,
        place,
        code(&history.source),
        names(findings, &history.older),
        findings.names.code(&history.newer)
    )
}

pub fn build_column(findings: &Findings) -> Column {
    Column::Short(if findings.names.is_git { "Commit" } else { "Build" })
}

/// The builds that were searched, with a pointer at the answer.
pub fn axis(findings: &Findings, search: &SearchView) -> Option<Axis> {
    let length = search.builds.filter(|_| !search.result.runs.is_empty())?;
    let history = search.result.history.as_ref();
    let label = |name: &str| findings.names.code(name).plain();
    let pointer = match search.culprit() {
        Some(culprit) => search.position(culprit).map(|at| (stretch(at, at), label(culprit))),
        None if search.claims_change() => {
            let runs = search.result.runs.iter();
            let left = search.suspects().len();
            let span = runs.rev().filter(|run| run.left == Some(left)).find_map(|run| run.span);
            span.map(|[first, last]| (stretch(first, last), count(left, "candidate")))
        }
        None => None,
    };
    Some(Axis {
        length,
        first: history
            .and_then(|history| history.older.first())
            .map_or_else(String::new, |name| label(name)),
        last: history.map_or_else(String::new, |history| label(&history.newer)),
        pointer,
    })
}
