//! Words with names and verdicts marked, and lengths bounded.

use std::fmt;

use firstbad_verdict::RunVerdict;
pub use firstbad_verdict::text::clipped;
use firstbad_verdict::text::inline;

const WORDS_CHARS: usize = 1000;
const CODE_CHARS: usize = 300;
/// Marks that no user's text holds, since its control characters are spelled out on the way in.
const OWN_BACKTICK: &str = "\u{1}";
const VERDICT: char = '\u{2}';

/// A string in which backticks enclose code.
#[derive(Clone, Debug, Default)]
pub struct Text(#[doc(hidden)] pub String);

/// A piece of a [`Text`]. It has no control character, so a renderer escapes only its own markup.
#[derive(Clone, Debug)]
pub enum Span {
    Words(String),
    Code(String),
    Verdict(String),
}

/// Like `format!`, but each argument becomes a [`Text`]. Only our own words, numbers and other
/// texts are named inside the braces; the user's words are arguments.
#[macro_export]
macro_rules! text {
    ($template:literal $(, $argument:expr)* $(,)?) => {
        $crate::Text(format!($template, $($crate::Text::from($argument)),*))
    };
}

pub fn code(name: &str) -> Text {
    Text(format!("`{}`", Text::from(clipped(name, CODE_CHARS))))
}

impl Text {
    /// Those of `parts` that say something.
    pub fn joined(parts: impl IntoIterator<Item = Self>, gap: &str) -> Self {
        let parts = parts.into_iter().map(|part| part.0).filter(|part| !part.is_empty());
        Self(Vec::from_iter(parts).join(gap))
    }

    pub fn sentences(sentences: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(sentences, " ")
    }

    /// Nothing, unless it `applies`. A report leaves out whatever says nothing.
    pub fn when(self, applies: bool) -> Self {
        if applies { self } else { Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, sentence: impl Into<Self>) {
        *self = Self::sentences([std::mem::take(self), sentence.into()]);
    }

    /// The first `most` of `items`, and how many more there are.
    pub fn list(items: impl ExactSizeIterator<Item = Self>, most: usize) -> Self {
        let more = items.len().saturating_sub(most);
        let list = Self::joined(items.take(most), ", ");
        if more > 0 { text!("{list} and {more} more") } else { list }
    }

    /// Its first `most` characters, or a few less.
    pub fn clipped(&self, most: usize) -> Self {
        let start = clipped(&self.0, most);
        let is_in_code = start.matches('`').count() % 2 == 1;
        Self(if is_in_code { start + "`" } else { start })
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> {
        let shown = |part: &str| inline(&part.replace(OWN_BACKTICK, "`"));
        self.0.split('`').enumerate().map(move |(at, part)| match part.strip_prefix(VERDICT) {
            Some(verdict) => Span::Verdict(shown(verdict)),
            None if at % 2 == 1 => Span::Code(shown(part)),
            None => Span::Words(shown(part)),
        })
    }

    pub fn plain(&self) -> String {
        self.spans()
            .map(|(Span::Words(text) | Span::Code(text) | Span::Verdict(text))| text)
            .collect()
    }
}

/// With its marks, for use inside [`text!`].
impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<&str> for Text {
    fn from(words: &str) -> Self {
        Self(inline(&clipped(words, WORDS_CHARS)).replace('`', OWN_BACKTICK))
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
        Self(format!("`{VERDICT}{verdict}`"))
    }
}

impl<T: Into<Text>> From<Option<T>> for Text {
    fn from(text: Option<T>) -> Self {
        text.map(Into::into).unwrap_or_default()
    }
}
