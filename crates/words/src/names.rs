//! What the builds of a history are called.

use std::collections::BTreeMap;

use firstbad_results::{HistoryInfo, HistoryKind, short_id};

use crate::{Text, clipped, code, text};

/// How many builds or rows a sentence lists.
pub const MOST_NAMES: usize = 50;
const SUBJECT_CHARS: usize = 60;

#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub is_git: bool,
    subjects: Option<&'a BTreeMap<String, String>>,
}

impl<'a> Names<'a> {
    pub fn new(
        history: Option<&HistoryInfo>,
        subjects: Option<&'a BTreeMap<String, String>>,
    ) -> Self {
        Self { is_git: history.is_some_and(|history| history.kind == HistoryKind::Git), subjects }
    }

    /// What one version of this history is called.
    pub fn noun(&self) -> &'static str {
        if self.is_git { "commit" } else { "build" }
    }

    /// A build's name, or the start of a commit's id.
    pub fn short<'n>(&self, name: &'n str) -> &'n str {
        if self.is_git { short_id(name) } else { name }
    }

    pub fn code(&self, name: &str) -> Text {
        code(self.short(name))
    }

    /// The same with the start of the commit's subject, where that is known.
    pub fn titled(&self, name: &str) -> Text {
        let subject = self.subject(name).map(|it| format!(" {}", clipped(it, SUBJECT_CHARS)));
        text!("{}{}", self.code(name), subject)
    }

    /// The first [`MOST_NAMES`].
    pub fn list(&self, names: &[impl AsRef<str>]) -> Text {
        Text::list(names.iter().map(|name| self.code(name.as_ref())), MOST_NAMES)
    }

    /// The short name with the whole subject, for a terminal.
    pub(crate) fn in_full(&self, name: &str) -> String {
        let subject = self.subject(name).map(|subject| format!(" {subject}"));
        format!("{}{}", self.short(name), subject.unwrap_or_default())
    }

    fn subject(&self, name: &str) -> Option<&'a String> {
        self.subjects?.get(name)
    }
}
