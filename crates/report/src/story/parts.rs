//! The pieces that several sections use.

use std::path::Path;

use firstbad_results::{Aside, HistoryKind, SetKind, SetResult};
use firstbad_verdict::text::count;
use firstbad_words::{SearchView, Text, code, text};

use crate::document::{Block, Column, Table};
use crate::picture::{Axis, stretch};

/// How many probes a table lists.
pub const MOST_PROBES: usize = 250;

/// A table of at most `most` rows, from the start and the end. `key` is where the result has all.
pub fn table(columns: &[Column], mut rows: Vec<Vec<Text>>, most: usize, key: &str) -> Vec<Block> {
    let omitted = rows.len().saturating_sub(most);
    let mut blocks = Vec::new();
    if omitted > 0 {
        rows.splice(most / 2..most / 2 + omitted, [vec![Text::from("…"); columns.len()]]);
        let said = text!("The table leaves out {omitted} of its lines; the result file has them,");
        blocks.push(Block::Paragraph(text!("{said} under `{key}`.")));
    }
    if !rows.is_empty() {
        blocks.insert(0, Block::Table(Table { columns: columns.to_vec(), rows }));
    }
    blocks
}

/// What a probe gave, marked if it was not run this time.
pub fn outcome(outcome: impl Into<Text>, reused: bool) -> Text {
    text!("{}{}", outcome.into(), reused.then_some(" (journal)"))
}

/// One sentence on what was searched.
pub fn scope(search: &SearchView) -> Text {
    let size = search.builds.map_or("the builds".to_owned(), |n| count(n, search.names.noun()));
    let Some(history) = &search.result.history else {
        return text!("The search covered {}.", size);
    };
    let place = match history.kind {
        HistoryKind::Hist => "the directory",
        HistoryKind::List => "the list",
        HistoryKind::Git if history.first_parent => "the main line of the repository",
        HistoryKind::Git => "the repository",
    };
    let (older, newer) = (search.names.list(&history.older), search.names.code(&history.newer));
    let source = match portable(&history.source) {
        "." => Text::default(),
        name => text!(" {}", code(name)),
    };
    if history.older.is_empty() {
        return text!("The search looked back from {newer} in {place}{source}.");
    }
    text!("The search covered {size} in {place}{source}, from {older} to {newer}.")
}

/// Where it lies on one machine is of no use to a reader, and the command shows that.
pub fn portable(source: &str) -> &str {
    let path = Path::new(source);
    let name = path.file_name().filter(|_| path.is_absolute()).and_then(|name| name.to_str());
    name.unwrap_or(source)
}

/// What the items of a set are called in headings and captions.
pub struct SetTitles {
    pub heading: &'static str,
    pub column: &'static str,
    pub search: &'static str,
}

pub fn set_titles(result: &SetResult) -> SetTitles {
    let [heading, column, search] = match result.source.kind {
        SetKind::Hunks | SetKind::Uncommitted => ["The hunks", "Hunk", "The search of the hunks"],
        SetKind::Pins => ["The pins", "Pin", "The search of the pins"],
        _ => ["The items", "Item", "The search of the items"],
    };
    SetTitles { heading, column, search }
}

pub fn build_column(search: &SearchView) -> Column {
    Column::Short(if search.names.is_git { "Commit" } else { "Build" })
}

/// The builds that were searched, with a pointer at the answer.
pub fn axis(search: &SearchView) -> Option<Axis> {
    let length =
        search.builds.filter(|_| !search.result.runs.is_empty() && !search.lacks_older_end())?;
    let history = search.result.history.as_ref();
    let label = |name: &str| search.names.code(name).plain();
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
    let first =
        history.and_then(|it| it.older.first()).map_or_else(String::new, |name| label(name));
    let last = history.map_or_else(String::new, |history| label(&history.newer));
    Some(Axis { length, first, last, pointer })
}

/// Why a verdict does not count.
pub fn aside(why: Aside) -> &'static str {
    match why {
        Aside::OtherFailure => "another failure than the one in question",
        Aside::OlderChange => "it carries an older change, which was since undone",
        Aside::SteppedOver => "stepped over on the way back, so it is no part of the search",
        _ => "withdrawn, since the test may not have been working",
    }
}
