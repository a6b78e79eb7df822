//! The report as data. Text enters it with control characters spelled out and lengths bounded,
//! so a renderer has only its own markup to escape.

use firstbad_cli::text::{inline, visible};
use firstbad_results::RunVerdict;

use crate::picture::Picture;

const WORDS_CHARS: usize = 1000;
const CODE_CHARS: usize = 300;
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

/// A conclusion at the top of the report.
pub struct Answer {
    pub label: String,
    pub value: Text,
    pub detail: Text,
    /// One culprit is named.
    pub is_found: bool,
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

#[derive(Clone, Debug, Default)]
pub struct Text(pub Vec<Span>);

#[derive(Clone, Debug)]
pub enum Span {
    Words(String),
    Code(String),
    Verdict(RunVerdict),
}

/// Like `format!` with bare `{}`, but each argument is a [`Text`], or becomes one.
macro_rules! text {
    ($template:expr $(, $argument:expr)* $(,)?) => {
        $crate::document::Text::fill($template, vec![$($crate::document::Text::from($argument)),*])
    };
}
pub(crate) use text;

pub fn code(name: &str) -> Text {
    Text(vec![Span::Code(inline(&clipped(name, CODE_CHARS)))])
}

pub fn clipped(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.to_owned(), |(at, _)| format!("{}…", &text[..at]))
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

impl Text {
    pub fn fill(template: &'static str, arguments: Vec<Self>) -> Self {
        debug_assert_eq!(template.matches("{}").count(), arguments.len(), "{template}");
        let mut arguments = arguments.into_iter();
        let mut text = Self::default();
        for words in template.split("{}") {
            text.push(words.into());
            text.push(arguments.next().unwrap_or_default());
        }
        text
    }

    pub fn push(&mut self, more: Self) {
        for span in more.0 {
            match (self.0.last_mut(), span) {
                (_, Span::Words(words)) if words.is_empty() => {}
                (Some(Span::Words(last)), Span::Words(words)) => last.push_str(&words),
                (_, span) => self.0.push(span),
            }
        }
    }

    /// Adds a sentence.
    pub fn add(&mut self, sentence: Self) {
        if !self.0.is_empty() && !sentence.0.is_empty() {
            self.push(" ".into());
        }
        self.push(sentence);
    }

    /// The first `most` of `items`, and how many more there are.
    pub fn list(items: impl ExactSizeIterator<Item = Self>, most: usize) -> Self {
        let more = items.len().saturating_sub(most);
        let mut list = Self::default();
        for (at, item) in items.take(most).enumerate() {
            list.push(if at == 0 { item } else { text!(", {}", item) });
        }
        if more > 0 { text!("{} and {} more", list, more) } else { list }
    }

    pub fn plain(&self) -> String {
        let plain = |span: &Span| match span {
            Span::Words(text) | Span::Code(text) => text.clone(),
            Span::Verdict(verdict) => verdict.to_string(),
        };
        self.0.iter().map(plain).collect()
    }
}

impl From<&str> for Text {
    fn from(words: &str) -> Self {
        Self(vec![Span::Words(inline(&clipped(words, WORDS_CHARS)))])
    }
}

impl From<String> for Text {
    fn from(words: String) -> Self {
        words.as_str().into()
    }
}

impl From<usize> for Text {
    fn from(number: usize) -> Self {
        number.to_string().into()
    }
}

impl From<RunVerdict> for Text {
    fn from(verdict: RunVerdict) -> Self {
        Self(vec![Span::Verdict(verdict)])
    }
}

impl<T: Into<Text>> From<Option<T>> for Text {
    fn from(text: Option<T>) -> Self {
        text.map(Into::into).unwrap_or_default()
    }
}
