//! The lines that say what went wrong, among stacks, progress and advice.

use super::Failure;
use super::lines::{announced, is_frame, lines_and_start};
use super::statement::{Statement, Weight};

const GAP: &str = "[…]";
const MOST_LINES: usize = 6;
/// How advice starts, in lower case.
const ADVICE: &str =
    "you might want,possible fix,possible solution,hint:,for further information,usage:";

impl Failure {
    /// The error, after its traceback and before its advice. Without one, the last lines.
    pub fn error(&self) -> Vec<&str> {
        let (lines, start) = lines_and_start(&self.output);
        let start = start.unwrap_or(lines.len().saturating_sub(MOST_LINES));
        let is_advice =
            |line: &str| ADVICE.split(',').any(|it| line.trim().to_lowercase().starts_with(it));
        let own = lines.into_iter().skip(start).take(MOST_LINES).enumerate();
        own.take_while(|(place, line)| *place == 0 || !is_advice(line)).map(|it| it.1).collect()
    }

    /// The one line that says most.
    pub fn headline(&self) -> Option<&str> {
        let (lines, start) = lines_and_start(&self.output);
        start.map(|start| lines[start]).or(lines.last().copied()).map(str::trim)
    }

    /// The lines of [`error`](Self::error) that are no progress, as those before the last may be.
    pub fn error_proper(&self) -> Vec<&str> {
        let (mut lines, last) = (self.error(), self.headline());
        let letters = |line: &str| String::from_iter(line.chars().filter(|c| c.is_alphabetic()));
        if lines.first().map(|line| line.trim()) != last {
            lines.retain(|line| Some(letters(line)) == last.map(letters));
        }
        lines
    }

    /// The last `most` lines. If what went wrong is further up, it takes the place of the stack.
    pub fn quote(&self, most: usize) -> String {
        let lines = Vec::from_iter(self.output.trim_end().lines());
        let is_complaint = |line: &&str| {
            let is_it = |it: &Statement| it.weight == Weight::Complaint && it.line == line.trim();
            !is_frame(line) && self.statements.iter().any(is_it)
        };
        let cause = announced(&self.output).or_else(|| lines.iter().copied().find(is_complaint));
        let is_cause = |line: &&str| cause.is_some_and(|cause| line.contains(cause));
        let end = &lines[lines.len().saturating_sub(most)..];
        if lines.len() <= most || end.iter().any(is_cause) {
            return end.join("\n");
        }
        let tells = |line: &&str| is_cause(line) || !line.trim().is_empty() && !is_frame(line);
        let lines = Vec::from_iter(lines.iter().copied().filter(tells));
        match (lines.iter().position(is_cause), lines.len().saturating_sub(most)) {
            _ if lines.is_empty() => end.join("\n"),
            // Its message is often on the next line.
            (Some(at), cut) if at < cut && most <= 2 => lines[at..at + most].join("\n"),
            (Some(at), cut) if at < cut => {
                let first = most.div_ceil(2);
                let last = &lines[lines.len().min(cut + first + 1)..];
                [&lines[at..at + first], &[GAP], last].concat().join("\n")
            }
            (_, cut) => lines[cut..].join("\n"),
        }
    }
}
