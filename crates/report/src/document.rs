//! The report as data.

use firstbad_verdict::text::{count, visible};
use firstbad_words::{Answer, Text, clipped};

use crate::picture::Picture;

const OUTPUT_LINES: usize = 30;
const TEXT_LINES: usize = 200;
const DIFF_LINES: usize = 500;
const LINE_CHARS: usize = 500;
/// A paragraph of a message may be one line.
const TEXT_LINE_CHARS: usize = 2000;

pub struct Document {
    /// Without one, the answer opens the report.
    pub title: Option<&'static str>,
    pub sections: Vec<Section>,
    /// In an issue too, a quote is indented if one of its lines looks like a heading.
    pub indents_headings: bool,
}

pub struct Section {
    /// The heading in Korean, unless the English one was asked for.
    pub korean: Option<&'static str>,
    /// Empty for a section without a heading.
    pub english: &'static str,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Answers(Vec<Answer>),
    Heading(&'static str),
    Paragraph(Text),
    /// A list whose items each open with a label.
    Points(Vec<(&'static str, Text)>),
    /// The same about a commit, after the address of its page, which has been checked.
    Facts {
        link: Option<String>,
        facts: Vec<(&'static str, Text)>,
    },
    Table(Table),
    /// Side by side, where there is room.
    Quotes(Vec<Quote>),
    /// Only in HTML: it repeats what the words and tables say.
    Picture(Picture),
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

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Text>>,
}

#[derive(Clone, Copy)]
pub enum Column {
    Number(&'static str),
    Short(&'static str),
    Prose(&'static str),
}

impl Document {
    /// The answers, on one line.
    pub fn headline(&self) -> String {
        let blocks = self.sections.iter().flat_map(|section| &section.blocks);
        let answers = blocks.flat_map(|block| match block {
            Block::Answers(answers) => &answers[..],
            _ => &[],
        });
        let said = answers.map(|answer| format!("{}: {}.", answer.label, answer.value.plain()));
        said.collect::<Vec<_>>().join(" ")
    }
}

impl Quote {
    /// The end of a program's output, or a row.
    pub fn output(caption: Text, output: &str) -> Self {
        let all: Vec<_> =
            output.trim_end().lines().skip_while(|line| line.trim().is_empty()).collect();
        let omitted = all.len().saturating_sub(OUTPUT_LINES);
        let note = match (all.is_empty(), omitted) {
            (true, _) => Some("(nothing)".to_owned()),
            (false, 0) => None,
            (false, _) => Some(format!("({omitted} earlier lines are in the result file)")),
        };
        let last = all[omitted..].iter().map(|line| visible(&clipped(line, LINE_CHARS)));
        Self { caption, kind: QuoteKind::Output, lines: note.into_iter().chain(last).collect() }
    }

    /// Commands to paste, which are never cut.
    pub fn command(caption: Text, command: &str) -> Self {
        let lines = visible(command).lines().map(str::to_owned).collect();
        Self { caption, kind: QuoteKind::Command, lines }
    }

    /// The start of a message or of a script.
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
