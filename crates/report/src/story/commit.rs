//! The commit that is blamed, or whose hunks were searched.

use firstbad_results::Case;
use firstbad_words::{MOST_NAMES, SUBJECT_CHARS, Text, clipped, code, listed, text, titled};

use crate::document::{Block, Quote};

const MOST_FILES: usize = 20;

/// For the public, it is without the author's address, or what the diff and the answer show.
pub fn described(case: &Case, is_public: bool) -> Vec<Block> {
    let (Some(commit), search) = (case.commit, case.history_result()) else { return Vec::new() };
    let name = commit.author.rsplit_once(" <").filter(|_| is_public).map(|(name, _)| name);
    let author = clipped(name.unwrap_or(&commit.author), 200);
    let parents = if commit.parents.len() > 1 { "Merge of" } else { "Parent" };
    let files = Text::list(commit.files.iter().map(|file| code(file)), MOST_FILES);
    let files = if commit.files.is_empty() { text!("none") } else { files };
    let has_diff = search.is_some() && commit.diff.is_some();
    let merge = search.and_then(|search| search.landed_by.as_deref());
    let facts = [
        commit.tag.as_deref().map(|tag| ("First tag", code(tag))),
        Some(("Author", text!("{}, {}", author, &*commit.date))),
        Some((parents, listed(case, &commit.parents, MOST_NAMES)))
            .filter(|_| !is_public || case.is_proved() && search.is_some()),
        (!is_public || !has_diff).then_some(("Changed files", files)),
        merge.map(|merge| ("Landed by", text!("the merge {}", titled(case, merge)))),
    ];
    let subject = clipped(&commit.subject, SUBJECT_CHARS);
    let message = commit.message.as_deref().map(str::trim).filter(|it| *it != subject);
    let message = message.map(|all| match all.strip_prefix(&subject).filter(|_| is_public) {
        Some(rest) if rest.starts_with('\n') => Quote::text(text!("The rest of its message"), rest),
        _ => Quote::text(text!("Its message"), all),
    });
    let message = message.map(|it| Block::Quotes(vec![it]));
    let link = commit.link().map(|link| Block::Link(link.to_owned()));
    let facts = Block::Points(facts.into_iter().flatten().collect());
    message.into_iter().chain(link).chain([facts]).collect()
}

pub fn diff(case: &Case) -> Option<Block> {
    let commit = case.commit?;
    let against = (commit.parents.len() > 1).then_some(", against the first parent");
    Some(Block::Quotes(vec![Quote::diff(text!("The change{}", against), commit.diff.as_ref()?)]))
}
