//! The hunks, pins or items that are blamed, and where they came from.

use std::path::Path;

use firstbad_results::SetKind::{Hunks, Items, Pins, Uncommitted, Upgrades};
use firstbad_results::{
    Case, Change, CulpritRole, SetCulprit, SetResult, SetSource, Upgrade, short_id,
};
use firstbad_search::failure::without_scratch;
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::count;
use firstbad_words::sets::{dropped, role, title};
use firstbad_words::{MOST_NAMES, SUBJECT_CHARS, Text, clipped, code, text};

use crate::document::Column::{Prose, Short};
use crate::document::{Block, Quote};

pub const MOST_QUOTED: usize = 10;

/// Where it lies on one machine is of no use to a reader, and the command shows that.
pub fn portable(source: &str) -> Text {
    let path = Path::new(source);
    let name = path.file_name().filter(|_| path.is_absolute()).and_then(|name| name.to_str());
    code(name.unwrap_or(source))
}

pub fn source(source: &SetSource, is_of_culprit: bool) -> Text {
    let (SetSource { older, newer, last, test_hunks: tests, .. }, id) =
        (source, |id| code(short_id(id)));
    let source = match (source.kind, older.as_deref(), newer.as_deref(), &source.commit) {
        (Upgrades, Some(older), newer, _) => {
            let lock = code(source.lock.as_deref().unwrap_or_default());
            match newer {
                _ if is_of_culprit => text!("They are those that this commit makes in {lock}."),
                Some(newer) if newer.ends_with('Z') => {
                    text!("They are what the registry held at {older} and at {newer}.")
                }
                Some(newer) => {
                    text!("They are {lock} at the commits {} and {}.", id(older), id(newer))
                }
                None => text!("They are {lock} at {} and in the work tree.", id(older)),
            }
        }
        _ if is_of_culprit => text!("The hunks are those of that commit."),
        (Hunks, .., Some(commit)) => {
            let subject = clipped(&commit.subject, SUBJECT_CHARS);
            text!("The hunks are those of the commit {}, “{}”.", id(&commit.id), subject)
        }
        (Hunks, Some(older), Some(newer), _) => {
            text!("The hunks are those between the commits {} and {}.", id(older), id(newer))
        }
        (Hunks, _, Some(newer), _) => text!("The hunks are those of the commit {}.", id(newer)),
        (Uncommitted, Some(it), ..) => text!("The hunks are uncommitted, on top of {}.", id(it)),
        (Uncommitted, ..) => text!("The hunks are uncommitted."),
        (Pins, Some(old), Some(new), _) => {
            text!("The pins are those that differ between {} and {}.", portable(old), portable(new))
        }
        (Items, _, Some("-"), _) => text!("The items are lines from stdin."),
        (Items, _, Some(list), _) => text!("The items are lines of {}.", portable(list)),
        _ => Text::default(),
    };
    let tests =
        tests.map(|it| text!(" The search did not suspect {} of tests.", count(it, "hunk")));
    text!(
        "{source}{}{}",
        tests,
        last.as_deref().map(|it| text!(" Every probe ended with {}.", code(it)))
    )
}

pub fn culprits(case: &Case, result: &SetResult) -> Vec<Block> {
    if result.has_releases() {
        return releases(result);
    }
    let (mut culprits, kind) = (result.causes_first(), result.source.kind);
    // The answer names a lone item or hunk, and there is no more to say of its role.
    let is_plain = |change| kind != Pins && matches!(change, Change::Hunk | Change::Line);
    let is_told = matches!(culprits[..], [it] if case.culprit().is_some() && is_plain(it.change));
    let columns = [Short(case.nouns.column), Short("Role"), Prose("Without it")];
    let row = |it: &&SetCulprit| [title(it, result), role(it, result).into(), without(it, result)];
    let listed = if is_told { &[] } else { &culprits[..] };
    let mut blocks = Vec::from(Block::table(columns, listed, (MOST_NAMES, "culprits"), row));

    culprits.retain(|it| matches!(kind, Hunks | Uncommitted) && !it.text.trim().is_empty());
    for culprit in culprits.iter().take(MOST_QUOTED) {
        let caption = text!("{}, {}", title(culprit, result), role(culprit, result));
        blocks.push(Block::Quotes(vec![Quote::diff(caption, &culprit.text)]));
    }
    let more = culprits.len().saturating_sub(MOST_QUOTED);
    let said = text!("The result file has the text of {}.", count(more, "more hunk"));
    blocks.push(Block::Paragraph(said.when(more > 0)));
    blocks.extend(dropped(case, result).map(Block::Paragraph));
    blocks
}

/// The chain from the project to each release, and the way to hold them back.
fn releases(result: &SetResult) -> Vec<Block> {
    let columns = ["Package", "Old lock", "Last good", "First bad", "New lock"].map(Short);
    let [package, old, good, bad, new] = columns;
    let row = |it: &SetCulprit| {
        let Upgrade { old, last_good, first_bad, new, through, repository, .. } =
            it.upgrade.clone().unwrap_or_default();
        let chain = Text::joined(through.iter().chain([&it.name]).map(|it| code(it)), " → ");
        let [old, good, bad, new, source] = [old, last_good, first_bad, new, repository]
            .map(|it| it.map_or(text!("none"), |it| code(&it)));
        [chain, old, good, bad, new, source]
    };
    let columns = [package, old, good, bad, new, Prose("Repository")];
    let mut blocks =
        Vec::from(Block::table(columns, &result.culprits, (MOST_NAMES, "culprits"), row));
    blocks.extend(
        result
            .hold_back
            .as_ref()
            .map(|it| Block::Paragraph(text!("This holds it back: {}", code(it)))),
    );
    blocks
}

/// What the other culprits do.
fn without(culprit: &SetCulprit, result: &SetResult) -> Text {
    let does = match (culprit.role, result.run(culprit.run_without).map(|run| run.verdict)) {
        (CulpritRole::Cause, _) => "passes",
        (_, Some(RunVerdict::Unknown)) => "gives no verdict",
        (_, Some(RunVerdict::Bad)) => "fails in another way",
        _ => "does not pass",
    };
    let how =
        culprit.failure_without.as_deref().map(|how| text!(": {}", code(&without_scratch(how))));
    culprit.run_without.map(|number| text!("the test {does} (probe {number}){}", how)).into()
}
