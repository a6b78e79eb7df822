//! The report as data.

use firstbad_cli::text::visible;
use firstbad_words::{Answer, Text, clipped};

use crate::picture::Picture;

const OUTPUT_LINES: usize = 30;
const OUTPUT_LINE_CHARS: usize = 500;

pub struct Document {
    pub title: &'static str,
    pub sections: Vec<Section>,
}

pub struct Section {
    /// The heading in Korean, unless the English one was asked for.
    pub korean: Option<&'static str>,
    pub english: &'static str,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Answers(Vec<Answer>),
    Heading(&'static str),
    Paragraph(Text),
    /// A list whose items each open with a label.
    Points(Vec<(&'static str, Text)>),
    Table(Table),
    /// Side by side, where there is room.
    Quotes(Vec<Quote>),
    /// Only in HTML: it repeats what the words and tables say.
    Picture(Picture),
}

pub struct Quote {
    pub caption: Text,
    pub lines: Vec<String>,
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
        let last = all[omitted..].iter().map(|line| visible(&clipped(line, OUTPUT_LINE_CHARS)));
        Self { caption, lines: note.into_iter().chain(last).collect() }
    }

    /// Commands to paste, which are never cut.
    pub fn script(caption: Text, script: &str) -> Self {
        Self { caption, lines: visible(script).lines().map(str::to_owned).collect() }
    }
}

impl Column {
    pub fn title(self) -> &'static str {
        let (Self::Number(title) | Self::Short(title) | Self::Prose(title)) = self;
        title
    }
}
