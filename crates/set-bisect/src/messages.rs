//! Why we stop, and what we warn of.

use crate::options::{ITEMS_MARK, MOST_ITEMS};

#[derive(Debug, thiserror::Error)]
pub enum SetError {
    #[error("{what} {none}{apart}; {advice}")]
    NoHunks { what: String, none: &'static str, apart: &'static str, advice: &'static str },
    #[error("{what} has more than {MOST_ITEMS} {nouns}, the limit; search a part")]
    TooMany { what: String, nouns: &'static str },
    #[error("name the items with --git REPO --hunks REV, --items FILE, or --old and --new")]
    NoItems,
    #[error(
        "{0} give every name the same value, so there is nothing to search; name a file with \
         which the test passes, and one with which it fails"
    )]
    SamePins(String),
    #[error("{ITEMS_MARK} cannot be the program")]
    ItemsAsProgram,
    #[error("{ITEMS_MARK} is for a list of items; use {{}}")]
    ItemsWithoutList,
    #[error(
        "{ITEMS_MARK} must be an argument of its own, as in `sh -c 'pytest \"$@\"' sh \
         {ITEMS_MARK}`; elsewhere use {{}}, which is a file with an item on each line"
    )]
    ItemsInsideWord,
    #[error(
        "{0} are more arguments than this system takes; in place of {ITEMS_MARK} use {{}}, which \
         is a file with one on each line"
    )]
    TooManyArguments(String),
}

impl firstbad_verdict::Refusal for SetError {
    fn is_about_flags(&self) -> bool {
        use SetError::*;
        matches!(self, NoItems | ItemsAsProgram | ItemsWithoutList | ItemsInsideWord)
    }
}

/// Each completes "the list …".
#[derive(Debug, thiserror::Error)]
pub enum ListFlaw {
    #[error("has no line `{last}` for --last; {advice}")]
    NoLast { last: String, advice: String },
    #[error("has no items; put each on a line of its own")]
    Empty,
    #[error("has no items before the one that --last names")]
    LastIsFirst,
    #[error("has a quote on line {0} that never closes")]
    OpenQuote(usize),
    #[error("names `{name}` twice, on lines {earlier} and {line}; keep one")]
    Repeated { name: String, earlier: usize, line: usize },
}

#[derive(Debug, thiserror::Error)]
pub enum SetWarning {
    #[error("the setup last ran on a mix of pins; run it on the new file yourself")]
    LastPinsStay,
    #[error("--repro was not written, since nothing was found")]
    NoRepro,
    #[error("{new} has its lines in another order, and every probe has that of {old}")]
    OtherOrder { old: String, new: String },
}

impl firstbad_verdict::Warning for SetWarning {}
