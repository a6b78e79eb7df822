//! The commit that is blamed.

use firstbad_results::Commit;
use firstbad_words::{SearchView, Text, clipped, code, text};

use crate::document::{Block, Quote};

const MOST_FILES: usize = 20;
/// The answer shows a subject of this length in full.
pub const SUBJECT_CHARS: usize = 200;

fn blamed<'a>(search: &SearchView<'a>) -> Option<&'a Commit> {
    search.result.commit.as_ref().filter(|_| search.culprit().is_some())
}

/// Its message and all that is known of it.
pub fn in_full(search: &SearchView) -> Vec<Block> {
    let Some(commit) = blamed(search) else { return Vec::new() };
    let parents = if commit.parents.len() > 1 { "Merge of" } else { "Parent" };
    let more = [(parents, search.names.list(&commit.parents)), files(commit)];
    described(commit, &commit.author, more.into_iter().chain(landed_by(search)))
}

/// The same for the public: without the author's address, or what the diff and the answer show.
pub fn in_brief(search: &SearchView) -> Vec<Block> {
    let Some(commit) = blamed(search) else { return Vec::new() };
    let more = commit.diff.is_none().then(|| files(commit)).into_iter().chain(landed_by(search));
    described(commit, author_name(commit), more)
}

/// The same for the commit whose hunks were searched.
pub fn of_hunks(commit: &Commit) -> Vec<Block> {
    described(commit, author_name(commit), [files(commit)])
}

pub fn diff(search: &SearchView) -> Option<Block> {
    let commit = blamed(search)?;
    let against = (commit.parents.len() > 1).then_some(", against the first parent");
    Some(Block::Quotes(vec![Quote::diff(text!("The change{}", against), commit.diff.as_ref()?)]))
}

fn described(
    commit: &Commit,
    author: &str,
    more: impl IntoIterator<Item = (&'static str, Text)>,
) -> Vec<Block> {
    let mut facts = Vec::from_iter(commit.tag.as_deref().map(|tag| ("First tag", code(tag))));
    facts.push(("Author", text!("{}, {}", clipped(author, 200), commit.date.as_str())));
    facts.extend(more);
    let link = commit.link().map(str::to_owned);
    message(commit).into_iter().chain([Block::Facts { link, facts }]).collect()
}

fn author_name(commit: &Commit) -> &str {
    commit.author.rsplit_once(" <").map_or(&*commit.author, |(name, _)| name)
}

fn landed_by(search: &SearchView) -> Option<(&'static str, Text)> {
    let merge = search.result.landed_by.as_deref()?;
    Some(("Landed by", text!("the merge {}", search.names.titled(merge))))
}

/// Unless it is only the subject, which the answer gives.
fn message(commit: &Commit) -> Option<Block> {
    let says_more = |message: &&str| message.trim() != clipped(&commit.subject, SUBJECT_CHARS);
    let message = commit.message.as_deref().filter(says_more)?;
    Some(Block::Quotes(vec![Quote::text(text!("Its message"), message)]))
}

fn files(commit: &Commit) -> (&'static str, Text) {
    let files = Text::list(commit.files.iter().map(|file| code(file)), MOST_FILES);
    ("Changed files", if commit.files.is_empty() { text!("none") } else { files })
}
