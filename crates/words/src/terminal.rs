//! The end of a search on a terminal.

use firstbad_results::{Case, Kind};
use firstbad_verdict::text::some_of;

use crate::{answer, history, proof, rows, sets, verify};

const LINE_BYTES: usize = 160;

/// The answer on one line, and the lines that follow it unless it `stands_alone`. `output` is
/// what the tool quotes of a probe.
pub fn summary(case: &Case, output: Vec<String>, stands_alone: bool) -> (String, Vec<String>) {
    let (mut line, proof) = (answer(case).line.plain(), Vec::from_iter(proof(case)));
    let particulars = match case.kind {
        Kind::History(result) => [history::particulars(case, result, proof), output].concat(),
        Kind::Verify(result) => verify::particulars(case, result),
        Kind::Rows(result) => [rows::particulars(result), output, proof].concat(),
        Kind::Set(result) if result.has_releases() => [output, proof].concat(),
        Kind::Set(result) => [sets::particulars(case, result), output, proof].concat(),
    };
    if stands_alone {
        // A line that leads to a list must hold that list itself, where nothing follows.
        if line.ends_with(':') {
            line += &format!(" {}.", some_of(&case.suspects, sets::MOST_LISTED));
        }
        return (line, particulars);
    }
    let mut lines = by_sentences(&line);
    (lines.remove(0), [lines, particulars].concat())
}

/// At least one line. A sentence that would make a line too long starts the next.
fn by_sentences(text: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    for sentence in text.split_inclusive(". ") {
        match lines.last_mut() {
            Some(last) if last.is_empty() || last.len() + sentence.len() <= LINE_BYTES => {
                last.push_str(sentence)
            }
            _ => lines.push(sentence.to_owned()),
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}
