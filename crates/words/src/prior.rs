//! What the prior did.

use firstbad_results::{PriorBasis, PriorInfo};
use firstbad_verdict::text::count;

use crate::{MOST_NAMES, SearchView, Text, text};

pub fn line(prior: &PriorInfo) -> String {
    let verb = if prior.suspects == 1 { "changes" } else { "change" };
    let files = match prior.basis {
        PriorBasis::Reads => "files that the test reads",
        _ => "files other than docs, tests and CI",
    };
    format!("{} of {} {verb} {files}.", prior.suspects, count(prior.commits, "commit"))
}

/// For a report's account of the method.
pub fn method(search: &SearchView) -> Text {
    let told = |prior| {
        text!(
            "{} Those were taken to be likelier, the more so if they share words with the test and \
             its failure. That guess only orders the probes, and is no part of the evidence.",
            line(prior)
        )
    };
    search.result.prior.as_ref().map(told).into()
}

const GUESS: &str = "As a guess from the test's files and words, the likeliest of them";

fn names<'a>(search: &SearchView<'a>) -> &'a [String] {
    search.result.prior.as_ref().map_or(&[], |prior| &prior.likeliest)
}

/// The sentence that follows a range's candidates in a report.
pub fn likeliest(search: &SearchView) -> Option<Text> {
    let titled = names(search).iter().map(|name| search.names.titled(name));
    (titled.len() > 0).then(|| text!("{GUESS}: {}.", Text::list(titled, MOST_NAMES)))
}

/// The same on a terminal.
pub(crate) fn likeliest_lines(search: &SearchView) -> Vec<String> {
    let lines = names(search).iter().map(|name| format!("  {}", search.names.in_full(name)));
    (lines.len() > 0).then(|| format!("{GUESS}:")).into_iter().chain(lines).collect()
}
