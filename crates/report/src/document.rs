//! The report as data.

use firstbad_search::failure::{Failure, without_scratch};
use firstbad_verdict::text::{count, visible};
use firstbad_words::{Answer, Text, clipped, text};
use maud::Markup;

const OUTPUT_LINES: usize = 30;
const TEXT_LINES: usize = 200;
const DIFF_LINES: usize = 500;
const LINE_CHARS: usize = 500;
/// A paragraph of a message may be one line.
const TEXT_LINE_CHARS: usize = 2000;

pub struct Document {
    pub title: Text,
    /// The answers, on one line.
    pub headline: String,
    pub sections: Vec<Section>,
}

pub struct Section {
    /// The heading in Korean, unless the English one was asked for.
    pub korean: Option<&'static str>,
    /// Empty for a section without a heading.
    pub english: &'static str,
    pub blocks: Vec<Block>,
}

/// One that is empty is not shown.
pub enum Block {
    Answers(Vec<Answer>),
    Heading(&'static str),
    Paragraph(Text),
    /// A list whose items each open with a label.
    Points(Vec<(&'static str, Text)>),
    /// The address of a commit's page, which has been checked.
    Link(String),
    Table(Vec<Column>, Vec<Vec<Text>>),
    /// Side by side, where there is room.
    Quotes(Vec<Quote>),
    /// Only in HTML: it repeats what the words and tables say.
    Picture(Markup),
    /// Closed at first, under a summary in our own words.
    Folded(String, Vec<Block>),
}

pub struct Quote {
    pub caption: Text,
    pub kind: QuoteKind,
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum QuoteKind {
    Output,
    Text,
    Diff,
    Command,
}

#[derive(Clone, Copy)]
pub enum Column {
    Number(&'static str),
    Short(&'static str),
    Prose(&'static str),
}

impl Block {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Paragraph(text) => text.is_empty(),
            Self::Points(points) => points.is_empty(),
            Self::Table(_, rows) => rows.is_empty(),
            Self::Quotes(quotes) => quotes.is_empty(),
            _ => false,
        }
    }

    /// At most `most` rows, from the start and the end, without any column that stays empty. The
    /// result has all of `items` under `key`.
    pub fn table<T, const N: usize>(
        columns: [Column; N],
        items: &[T],
        (most, key): (usize, &str),
        row: impl Fn(&T) -> [Text; N],
    ) -> [Self; 2] {
        let (omitted, half) = (items.len().saturating_sub(most), items.len().min(most / 2));
        let shown = items[..half].iter().chain(&items[half + omitted..]);
        let mut rows = Vec::from_iter(shown.map(row));
        let used = Vec::from_iter((0..N).filter(|&at| rows.iter().any(|it| !it[at].is_empty())));
        rows.splice(half..half, (omitted > 0).then(|| columns.map(|_| text!("…"))));
        let rows = rows.iter().map(|row| used.iter().map(|&at| row[at].clone()).collect());
        let table = Self::Table(used.iter().map(|&at| columns[at]).collect(), rows.collect());
        let note = text!("The table leaves out {omitted} of its lines; the result file has them,");
        [table, Self::Paragraph(text!("{note} under `{key}`.").when(omitted > 0))]
    }
}

impl Quote {
    /// The end of a program's output, with the line that says what went wrong.
    pub fn output(caption: Text, output: &str) -> Self {
        let quote = Failure::of_output(output).quote(OUTPUT_LINES);
        let mut lines = start(&without_scratch(&quote), OUTPUT_LINES, LINE_CHARS);
        if output.trim().lines().count() > OUTPUT_LINES {
            lines.insert(0, "(shortened; the result file has more)".to_owned());
        }
        Self { caption, kind: QuoteKind::Output, lines }
    }

    /// Commands to paste, which are never cut.
    pub fn command(caption: Text, command: &str) -> Self {
        let lines = visible(command).lines().map(str::to_owned).collect();
        Self { caption, kind: QuoteKind::Command, lines }
    }

    /// The start of a message, a script or a row.
    pub fn text(caption: Text, text: &str) -> Self {
        Self { caption, kind: QuoteKind::Text, lines: start(text, TEXT_LINES, TEXT_LINE_CHARS) }
    }

    pub fn diff(caption: Text, diff: &str) -> Self {
        Self { caption, kind: QuoteKind::Diff, lines: start(diff, DIFF_LINES, LINE_CHARS) }
    }
}

fn start(text: &str, most_lines: usize, most_chars: usize) -> Vec<String> {
    let mut all = text.trim_end().lines().skip_while(|line| line.trim().is_empty());
    let shown = all.by_ref().take(most_lines).map(|line| visible(&clipped(line, most_chars)));
    let mut lines: Vec<_> = shown.collect();
    match all.count() {
        0 => lines.extend(lines.is_empty().then(|| "(nothing)".to_owned())),
        more => lines.push(format!("({} in the result file)", count(more, "more line"))),
    }
    lines
}

impl Column {
    pub fn title(self) -> &'static str {
        let (Self::Number(title) | Self::Short(title) | Self::Prose(title)) = self;
        title
    }
}
