//! The commands that made the results.

use std::collections::BTreeSet;

use firstbad_results::Origin;
use firstbad_verdict::text::shell_line;
use firstbad_words::{Text, code, text};

use super::parts::set_titles;
use crate::document::{Block, Quote};
use crate::findings::Findings;
use crate::pinned;

const MOST_SCRIPTS: usize = 10;

/// As they were typed, and where.
pub fn blocks(findings: &Findings) -> Vec<Block> {
    let origins = [
        ("The search of the history", findings.search.as_ref().map(|search| &search.result.origin)),
        ("The cross-check", findings.check.as_ref().map(|check| &check.result.origin)),
        ("The search of the rows", findings.rows.map(|rows| &rows.origin)),
    ];
    let told = origins.into_iter().filter_map(|(what, origin)| Some(command(what, origin?)));
    let told = told.chain(findings.set.map(|set| command(set_titles(set).search, &set.origin)));
    [Block::Heading("To repeat it")].into_iter().chain(told).collect()
}

fn command(what: &'static str, origin: &Origin) -> Block {
    if origin.command.is_empty() {
        return Block::Paragraph(text!("{} did not record its command.", what));
    }
    let settings = origin.settings.as_ref();
    let mut caption = caption(what, origin);
    if settings.is_some_and(|settings| settings.journal) {
        caption.push(text!(" (leave out `--journal` to run every probe anew)"));
    }
    let enter = match origin.directory.as_str() {
        "" => String::new(),
        directory => shell_line(["cd", directory]) + " &&\n",
    };
    Block::Quotes(vec![Quote::command(caption, &(enter + &shell_line(&origin.command)))])
}

/// For another machine: the test's scripts, and each command with its ends pinned.
pub fn elsewhere(findings: &Findings) -> Vec<Block> {
    let search = findings.search.as_ref().map(|search| search.result);
    let check = findings.related_check().map(|check| check.result);
    let commands = [
        search.map(|it| ("The search", &it.origin, pinned::search(it))),
        check.map(|it| ("The check of every build", &it.origin, pinned::check(it))),
        findings.set.map(|it| (set_titles(it).search, &it.origin, pinned::set(it))),
        findings.rows.map(|it| ("The search of the rows", &it.origin, pinned::rows(&it.origin))),
    ];
    let commands: Vec<_> = commands.into_iter().flatten().collect();
    let settings = commands.iter().filter_map(|(_, origin, _)| origin.settings.as_ref());
    let scripts: BTreeSet<_> = settings.flat_map(|settings| &settings.scripts).collect();
    let script = |(name, text): &(&String, &String)| {
        Block::Quotes(vec![Quote::text(text!("The script {}", code(name)), text)])
    };
    let mut blocks: Vec<_> = scripts.iter().take(MOST_SCRIPTS).map(script).collect();
    if scripts.len() > MOST_SCRIPTS {
        let all = scripts.len();
        blocks.push(Block::Paragraph(text!("The result file has all {all} scripts.")));
    }
    for (what, origin, words) in commands.iter().filter(|(.., words)| !words.is_empty()) {
        blocks.push(Block::Quotes(vec![Quote::command(caption(what, origin), &shell_line(words))]));
    }
    blocks
}

fn caption(what: &'static str, origin: &Origin) -> Text {
    let mut caption = Text::from(what);
    let Some(settings) = &origin.settings else { return caption };
    if let Some(folder) = &settings.subdirectory {
        caption.push(text!(", run from {} in the repository", code(folder)));
    }
    // A pinned command names only those that were typed.
    let copies = settings.judge.copy.iter().map(|path| code(path));
    if copies.len() > 0 {
        caption.push(text!(", with a copy of {} in every checkout", Text::list(copies, 5)));
    }
    if settings.stdin {
        caption.push(text!(", with the same input on stdin"));
    }
    caption
}
