//! Words with names and verdicts marked. They enter with control characters spelled out and
//! lengths bounded, so a renderer has only its own markup to escape.

use firstbad_cli::text::inline;
use firstbad_results::RunVerdict;

const WORDS_CHARS: usize = 1000;
const CODE_CHARS: usize = 300;

#[derive(Clone, Debug, Default)]
pub struct Text(pub Vec<Span>);

#[derive(Clone, Debug)]
pub enum Span {
    Words(String),
    Code(String),
    Verdict(RunVerdict),
}

/// Like `format!` with bare `{}`, but each argument is a [`Text`], or becomes one.
#[macro_export]
macro_rules! text {
    ($template:expr $(, $argument:expr)* $(,)?) => {
        $crate::Text::fill($template, vec![$($crate::Text::from($argument)),*])
    };
}

pub fn code(name: &str) -> Text {
    Text(vec![Span::Code(inline(&clipped(name, CODE_CHARS)))])
}

pub fn clipped(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.to_owned(), |(at, _)| format!("{}…", &text[..at]))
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
