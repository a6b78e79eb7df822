//! Cleans what is recorded: credentials become `***`, and colour codes go.

mod names;
mod spellings;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use aho_corasick::AhoCorasick;

use self::spellings::{credentials, is_plain, may_be_secret, offset_in};

use crate::lock;

pub const MASK: &str = "***";
/// A shorter value would be found where it is no secret.
const SHORTEST_VALUE: usize = 6;

/// What kind of text is cleaned.
#[derive(Clone, Copy, PartialEq)]
pub enum Text {
    /// What a command printed, or the command itself.
    Output,
    /// It says which build or item is meant, so a secret that is a plain word is not looked for.
    Name,
    /// The same for a commit's diff, in which `token = next()` is no secret either.
    Code,
}

/// The values that are known to be secret, at first those of the environment. Clones share them.
#[derive(Clone)]
pub struct Secrets(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    values: BTreeSet<String>,
    /// Those of the environment, which are the same in every run.
    constants: BTreeSet<String>,
    /// Made when it is first needed, since a file of pins may teach a great many values.
    finder: Option<AhoCorasick>,
}

impl Default for Secrets {
    fn default() -> Self {
        let secrets = Self(Arc::default());
        for (name, value) in std::env::vars_os() {
            secrets.learn_setting(&format!("{}={}", name.display(), value.display()));
        }
        let constants = lock(&secrets.0).values.clone();
        lock(&secrets.0).constants = constants;
        secrets
    }
}

impl Secrets {
    /// A test may print a value line by line, or escaped for JSON or a URL, so those count too.
    fn add(&self, value: &str) {
        let lines = value.lines().map(str::trim).filter(|it| it.len() >= 2 * SHORTEST_VALUE);
        let in_url = String::from_iter(value.bytes().map(|byte| match byte {
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => {
                char::from(byte).to_string()
            }
            _ => format!("%{byte:02X}"),
        }));
        let (in_json, known) =
            (value.replace('\\', r"\\").replace('"', r#"\""#), &mut *lock(&self.0));
        if value.len() >= SHORTEST_VALUE && !value.contains(MASK) && !known.values.contains(value) {
            known.values.extend(lines.chain([value, &in_url, &in_json]).map(str::to_owned));
            known.finder = None;
        }
    }

    /// Learns from a cell of a row. A column that is only called `KEY` opens nothing.
    pub fn learn_cell(&self, name: &str, value: &str) {
        if names::kind_of(name, false).is_some() && may_be_secret(name, value) {
            self.add(value);
        }
    }

    /// Learns from a variable or a pin, whose value is all that follows its name.
    pub fn learn_setting(&self, setting: &str) {
        if let Some((name, value)) =
            setting.trim().trim_start_matches("export ").split_once(['=', ':'])
        {
            let (name, value) = (name.trim(), value.trim().trim_matches(['"', '\'']));
            let is_secret = !name.contains(' ') && names::kind_of(name, true).is_some();
            if is_secret && !value.starts_with(['=', ':']) && may_be_secret(name, value) {
                self.add(value);
            }
        }
        self.learn_script(setting);
    }

    /// Learns from code, in which what follows a name may be a variable or a call.
    pub fn learn_script(&self, text: &str) {
        let is_literal = |value: &&str| !value.contains('(') && !value.split('.').all(is_plain);
        credentials(text, false).into_iter().filter(is_literal).for_each(|value| self.add(value));
    }

    pub fn learn_command(&self, words: &[String]) {
        credentials(&words.join("\0"), false).into_iter().for_each(|value| self.add(value));
        for pair in words.windows(2) {
            // Any other word that starts with `NAME=` may be a line for the shell.
            if pair[0].ends_with("env")
                || pair[0] == "-e"
                || pair[0].contains('=')
                || pair[1].starts_with('-')
            {
                self.learn_setting(&pair[1]);
            }
        }
    }

    pub fn clean_command(&self, words: &[String]) -> Vec<String> {
        self.learn_command(words);
        let masked = self.masked(&words.join("\0"), Text::Output);
        masked.split('\0').take(words.len()).map(str::to_owned).collect()
    }

    pub fn clean(&self, text: &str, kind: Text) -> String {
        match kind {
            Text::Output => self.masked(&console::strip_ansi_codes(text), kind),
            _ => self.masked(text, kind),
        }
    }

    /// Output as searches read it, and as it is recorded. A guess at a credential may be the one word
    /// that tells two failures apart, so the first has only the environment's values masked.
    pub fn compared_and_cleaned(&self, output: &str) -> [String; 2] {
        let output = console::strip_ansi_codes(output).into_owned();
        let cleaned = self.masked(&output, Text::Output);
        [lock(&self.0).constants.iter().fold(output, |text, it| text.replace(it, MASK)), cleaned]
    }

    fn masked(&self, text: &str, kind: Text) -> String {
        let spelled = credentials(text, kind == Text::Code).into_iter();
        let mut spans =
            Vec::from_iter(spelled.map(|it| (offset_in(text, it), offset_in(text, it) + it.len())));
        let known = &mut *lock(&self.0);
        if known.finder.is_none() && !known.values.is_empty() {
            known.finder = AhoCorasick::new(&known.values).ok();
        }
        for found in known.finder.iter().flat_map(|finder| finder.find_overlapping_iter(text)) {
            let (start, end) = (found.start(), found.end());
            let is_letter = |c: char| c.is_alphanumeric() || c == '_';
            let is_inside =
                text[..start].ends_with(is_letter) || text[end..].starts_with(is_letter);
            spans.extend(
                (!is_plain(&text[start..end]) || kind == Text::Output && !is_inside)
                    .then_some((start, end)),
            );
        }
        spans.sort_unstable();
        let (mut masked, mut done) = (String::new(), None);
        for (start, end) in spans {
            if done.is_none_or(|done| start > done) {
                masked.extend([&text[done.unwrap_or(0)..start], MASK]);
            }
            done = done.max(Some(end));
        }
        masked + &text[done.unwrap_or(0)..]
    }
}
