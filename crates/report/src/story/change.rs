//! What changed and what the test printed, from the search of a history and that of a set.

use firstbad_results::{BisectStatus, Origin};
use firstbad_words::sets::status;

use super::{boundary, commit, sets};
use crate::document::Block;
use crate::findings::Findings;

/// `lead` opens the part about the set.
pub fn blocks(findings: &Findings, lead: Option<Block>) -> Vec<Block> {
    let search = findings.search.as_ref();
    let (outputs, diff) = (search.and_then(boundary::outputs), search.and_then(commit::diff));
    let Some((search, set)) = search.zip(findings.hunks_of_culprit()) else {
        let mut blocks = Vec::from_iter([outputs, diff, lead].into_iter().flatten());
        if let Some(set) = findings.set {
            blocks.extend(set.source.commit.iter().flat_map(commit::of_hunks));
            blocks.extend(sets::evidence(set));
        }
        return blocks;
    };
    // The hunks go first, and the commit adds only what they leave unsaid.
    let is_same_failure = status(set) == BisectStatus::Found
        && set.evidence.bad.is_some()
        && test(&set.origin) == test(&search.result.origin);
    let mut blocks = Vec::from_iter(lead.into_iter().chain(sets::evidence(set)));
    blocks.extend(outputs.filter(|_| !is_same_failure));
    blocks.extend(diff.filter(|_| !sets::quotes_every_hunk(set)));
    blocks
}

fn test(origin: &Origin) -> Option<&[String]> {
    Some(&origin.settings.as_ref()?.judge.test)
}
