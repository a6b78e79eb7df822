//! What the builds of a history are called.

use firstbad_results::Case;

use crate::{Text, clipped, code, text};

/// How many builds or rows a sentence lists.
pub const MOST_NAMES: usize = 50;
/// How many the answer itself names.
pub const FEW: usize = 5;
const SUBJECT_CHARS: usize = 60;
const TERMINAL_CHARS: usize = 120;

pub fn short(case: &Case, name: &str) -> Text {
    code(case.short(name))
}

/// With the start of the commit's subject, where that is known.
pub fn titled(case: &Case, name: &str) -> Text {
    let subject = subject(case, name).map(|subject| clipped(subject, SUBJECT_CHARS));
    Text::sentences([short(case, name), subject.into()])
}

/// With more of the subject, for a terminal.
pub(crate) fn in_full(case: &Case, name: &str) -> Text {
    text!(
        "{}{}",
        case.short(name),
        subject(case, name).map(|it| format!(" {}", clipped(it, TERMINAL_CHARS)))
    )
}

pub fn listed(case: &Case, names: &[impl AsRef<str>], most: usize) -> Text {
    Text::list(names.iter().map(|name| short(case, name.as_ref())), most)
}

fn subject<'a>(case: &Case<'a>, name: &str) -> Option<&'a String> {
    case.history_result()?.subjects.get(name)
}
