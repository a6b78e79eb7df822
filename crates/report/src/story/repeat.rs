//! The commands that made the results.

use std::collections::BTreeSet;

use firstbad_results::{Case, Kind};
use firstbad_verdict::text::shell_line;
use firstbad_words::{Text, code, text};

use crate::document::{Block, Quote};
use crate::findings::Findings;
use crate::pinned;

const MOST_SCRIPTS: usize = 10;

/// With the directory that each ran in.
pub fn as_typed(findings: &Findings) -> Vec<Block> {
    let mut blocks = vec![Block::Heading("To repeat it")];
    for case in findings.with(findings.check.as_ref()) {
        let (directory, words) = (case.origin.directory.as_str(), &case.origin.command);
        let enter = (!directory.is_empty()).then(|| shell_line(["cd", directory]) + " &&\n");
        let command = enter.unwrap_or_default() + &shell_line(words);
        let anew = text!(" (leave out `--journal` to run every probe anew)");
        let caption = text!("{}{}", caption(case), anew.when(case.ran_with(|it| it.journal)));
        blocks.push(match words.len() {
            0 => Block::Paragraph(text!("{caption} did not record its command.")),
            _ => Block::Quotes(vec![Quote::command(caption, &command)]),
        });
    }
    blocks
}

/// For another machine: the test's scripts, and each command with its ends pinned.
pub fn elsewhere(cases: &[&Case]) -> Vec<Block> {
    let settings = cases.iter().filter_map(|case| case.origin.settings.as_ref());
    let scripts: BTreeSet<_> = settings.flat_map(|settings| &settings.scripts).collect();
    let (all, mut blocks) = (scripts.len(), Vec::new());
    for (name, text) in scripts.into_iter().take(MOST_SCRIPTS) {
        blocks.push(Block::Quotes(vec![Quote::text(text!("The script {}", code(name)), text)]));
    }
    let said = text!("The result file has all {all} scripts.");
    blocks.push(Block::Paragraph(said.when(all > MOST_SCRIPTS)));
    let tests = cases.iter().find_map(|case| case.origin.settings.as_ref()?.new_tests.as_ref());
    let tests = tests.map(|it| Quote::diff(text!("The test, for `git apply`"), it));
    blocks.push(Block::Quotes(Vec::from_iter(tests)));
    for case in cases {
        let command = Some(shell_line(pinned::command(case))).filter(|line| !line.is_empty());
        blocks.extend(command.map(|it| Block::Quotes(vec![Quote::command(caption(case), &it)])));
    }
    blocks
}

fn caption(case: &Case) -> Text {
    let what = match case.kind {
        Kind::Verify(_) => case.nouns.topic.into(),
        _ => text!("The search of {}", case.nouns.topic.to_lowercase()),
    };
    let Some(settings) = &case.origin.settings else { return what };
    let folder = settings.subdirectory.as_deref().map(code);
    let folder = folder.map(|folder| text!(", run from {folder} in the repository"));
    // A pinned command names only those that were typed, and the scripts stand above it.
    let copies = settings.judge.copy.iter().filter(|it| !settings.scripts.contains_key(*it));
    let copies = Text::list(Vec::from_iter(copies.map(|path| code(path))).into_iter(), 5);
    let copies = text!(", with a copy of {copies} in every checkout").when(!copies.is_empty());
    let stdin = text!(", with the same input on stdin").when(settings.stdin);
    text!("{what}{}{copies}{stdin}", folder)
}
