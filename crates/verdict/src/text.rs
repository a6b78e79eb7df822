//! Small pieces of wording, and the escaping that keeps users' text from acting on a terminal.

use std::borrow::Cow;

/// `text` with its control characters and direction overrides spelled out. Tabs and line feeds stay.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        let redirects = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if redirects || (c.is_control() && c != '\n' && c != '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Like [`visible`], on one line.
pub fn inline(text: &str) -> String {
    visible(text).replace('\n', "\\n")
}

/// The first `most` characters, with a mark if there were more.
pub fn clipped(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.to_owned(), |(at, _)| format!("{}…", &text[..at]))
}

/// The last `lines` lines of a program's output, indented so that they cannot pass for ours.
pub fn excerpt(output: &str, lines: usize) -> String {
    let all: Vec<&str> = output.trim_end().lines().collect();
    if all.is_empty() {
        return "    (no output)".to_owned();
    }
    let last = &all[all.len().saturating_sub(lines)..];
    last.iter().map(|line| format!("    | {line}")).collect::<Vec<_>>().join("\n")
}

/// `words` as one command line that a shell splits back into them.
pub fn shell_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quote = |word: S| {
        let word = word.as_ref();
        // No argument of a process can hold the NUL that fails here.
        shlex::try_quote(word).map_or_else(|_| inline(word), Cow::into_owned)
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// `1 probe`, `2 probes`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `most` of `names`, and how many more there are.
pub fn some_of<S: AsRef<str>>(names: &[S], most: usize) -> String {
    let shown = names.iter().take(most).map(|name| inline(name.as_ref())).collect::<Vec<_>>();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A length of time at the precision that people want: `0.04s`, `12s`, `3m 20s`, `2h 5m`.
pub fn seconds(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match whole {
        0..10 => format!("{seconds:.2}s"),
        10..60 => format!("{whole}s"),
        60..3600 => format!("{}m {}s", whole / 60, whole % 60),
        _ => format!("{}h {}m", whole / 3600, whole % 3600 / 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_overrides_are_spelled_out() {
        assert_eq!(visible("a\x1b[2J\r\u{9b}\u{202e}한\r\n"), "a\\u{1b}[2J\\r\\u{9b}\\u{202e}한\n");
        assert_eq!(inline("a\n## b"), "a\\n## b");
    }

    #[test]
    fn a_shell_line_splits_back_into_its_words() {
        let words = ["a b", "$(touch x)", "it's", ""];
        assert_eq!(shlex::split(&shell_line(words)).unwrap(), words);
    }
}
