//! The commands that made the results.

use firstbad_cli::text::shell_line;
use firstbad_results::Origin;
use firstbad_words::text;

use crate::document::{Block, Quote};
use crate::findings::Findings;

pub fn blocks(findings: &Findings) -> Vec<Block> {
    let origins = [
        ("The search of the history", findings.search.as_ref().map(|search| &search.result.origin)),
        ("The cross-check", findings.check.as_ref().map(|check| &check.result.origin)),
        ("The search of the rows", findings.rows.map(|rows| &rows.origin)),
    ];
    let told = origins.into_iter().filter_map(|(what, origin)| Some(command(what, origin?)));
    [Block::Heading("To repeat it")].into_iter().chain(told).collect()
}

fn command(what: &'static str, origin: &Origin) -> Block {
    if origin.command.is_empty() {
        return Block::Paragraph(text!("{} did not record its command.", what));
    }
    let settings = origin.settings.as_ref();
    let mut caption = text!("{}", what);
    if settings.is_some_and(|settings| settings.stdin) {
        caption.push(text!(", with the same input on stdin"));
    }
    if settings.is_some_and(|settings| settings.journal) {
        caption.push(text!(" (leave out `--journal` to run every probe anew)"));
    }
    let enter = match origin.directory.as_str() {
        "" => String::new(),
        directory => shell_line(["cd", directory]) + " &&\n",
    };
    Block::Quotes(vec![Quote::script(caption, &(enter + &shell_line(&origin.command)))])
}
