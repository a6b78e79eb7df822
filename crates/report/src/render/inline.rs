//! Words and names in Markdown, which add no markup of their own.

use firstbad_words::{Span, Text};

/// GitHub's parser does not take a fence of any length, so none is much longer than this.
pub const LONGEST_FENCE: usize = 32;

/// Where a text stands.
#[derive(Clone, Copy)]
pub struct Place {
    pub is_cell: bool,
    /// There, `@name` and `#1` act even when they are escaped. Only code is left alone.
    pub is_issue: bool,
}

pub fn inline(text: &Text, place: Place) -> String {
    let mut line = Line::default();
    for span in text.spans() {
        match span {
            Span::Code(code) if code.contains('|') && place.is_cell && !place.is_issue => {
                line.words(&code);
            }
            Span::Code(code) => line.code(&code, place),
            Span::Words(words) if place.is_issue => {
                for piece in words.split_inclusive([' ', '“', '”']) {
                    let word = piece.trim_end_matches([' ', '“', '”', '.', ',', ';', ':']);
                    let word =
                        word.strip_suffix(')').filter(|it| !it.contains('(')).unwrap_or(word);
                    let (word, rest) = piece.split_at(if acts(word) { word.len() } else { 0 });
                    if !word.is_empty() {
                        line.code(word, place);
                    }
                    line.words(rest);
                }
            }
            Span::Words(words) | Span::Verdict(words) => line.words(&words),
        }
    }
    line.end_code();
    line.done
}

/// Whether a forge would make a mention, a reference or a link of it.
fn acts(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let numbers = |mark: &str| {
        word.split(mark).skip(1).any(|after| after.starts_with(|c: char| c.is_ascii_digit()))
    };
    ["@", "#", "://", "www."].iter().any(|mark| word.contains(mark))
        || ["gh-", "!"].into_iter().any(numbers)
}

/// Code is held back until words follow, since the backticks of two spans would run together.
#[derive(Default)]
struct Line {
    done: String,
    code: Option<String>,
}

impl Line {
    fn words(&mut self, words: &str) {
        if !words.is_empty() {
            self.end_code();
            self.done += &escaped(words);
        }
    }

    /// Parsers disagree about a bar inside code inside a cell, so it goes between two spans.
    fn code(&mut self, code: &str, place: Place) {
        if !(place.is_cell && code.contains('|')) {
            return self.code.get_or_insert_default().push_str(code);
        }
        for (number, part) in code.split('|').enumerate() {
            self.words(if number > 0 { "|" } else { "" });
            if !part.is_empty() {
                self.code.get_or_insert_default().push_str(part);
            }
        }
    }

    fn end_code(&mut self) {
        let Some(code) = self.code.take() else { return };
        let run = "`".repeat(LONGEST_FENCE);
        let code = code.replace(&run, &format!("{run} "));
        let longest = longest_backticks(&code);
        let fence = "`".repeat(longest + 1);
        let pad = if longest > 0 || code.trim() != code || code.is_empty() { " " } else { "" };
        self.done += &format!("{fence}{pad}{code}{pad}{fence}");
    }
}

pub fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn escaped(words: &str) -> String {
    let (mut escaped, is_letter) = (String::with_capacity(words.len()), char::is_alphanumeric);
    for (at, c) in words.char_indices() {
        let (before, after) = (&words[..at], &words[at + c.len_utf8()..]);
        let is_inside_word = before.ends_with(is_letter) && after.starts_with(is_letter);
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' => true,
            '_' => !is_inside_word,
            // What would become a link.
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use firstbad_words::{code, text};

    #[test]
    fn code_cannot_close_its_own_span_or_its_cell() {
        let cell = Place { is_cell: true, is_issue: false };
        assert_eq!(inline(&code("`a``b"), cell), "``` `a``b ```");
        assert_eq!(inline(&code(r"a\|<b>"), cell), r"a\\\|\<b\>");
        assert_eq!(inline(&code("@a|b"), Place { is_issue: true, ..cell }), r"`@a`\|`b`");
    }

    #[test]
    fn words_make_no_markup() {
        assert_eq!(escaped("![a](http://b) _c_ d_e"), r"!\[a\](http\://b) \_c\_ d_e");
    }

    #[test]
    fn in_an_issue_a_mention_is_code() {
        let said = text!("“{}”. {}{}", "Fix (#12) for @a", code("b"), "@c, GH-3 and high-end!");
        let shown = inline(&said, Place { is_cell: false, is_issue: true });
        assert_eq!(shown, "“Fix `(#12)` for `@a`”. `b@c`, `GH-3` and high-end!");
    }
}
