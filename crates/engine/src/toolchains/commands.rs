//! What the words of a test and of its setup suggest that they do.

use std::ffi::OsString;
use std::path::Path;

use crate::toolchains::shell::{script_text, scripts_among};
use crate::{JudgeOptions, Test};

pub fn command_of(judge: &JudgeOptions) -> &[OsString] {
    if let Some(Test::Command(words)) = &judge.test { words } else { &[] }
}

/// Each word of a shell line, with the one blank or operator after it.
pub fn pieces(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_gap = |c: char| c.is_whitespace() || ";&|()".contains(c);
    line.split_inclusive(is_gap).map(move |it| it.split_at(it.trim_end_matches(is_gap).len()))
}

/// The simple commands of the test, of the setup and of the shell scripts that those name.
pub struct Commands(Vec<Vec<String>>);

impl Commands {
    pub fn of(judge: &JudgeOptions) -> Self {
        let (command, setup) = (command_of(judge), judge.setup.as_ref());
        let typed = [command.join(" ".as_ref()), setup.cloned().unwrap_or_default()];
        let typed = typed.map(|line| line.to_string_lossy().into_owned());
        let scripts = scripts_among(command, setup).into_iter().filter_map(|it| shell_text(&it));
        let words = |line: &str| {
            let words = pieces(line).map(|(word, _)| word.trim_matches(['"', '\'']).to_owned());
            words.filter(|word| !word.is_empty()).take_while(|it| !it.starts_with('#')).collect()
        };
        let lines = |text: String| Vec::from_iter(text.split(['\n', ';', '&', '|']).map(words));
        Self(typed.into_iter().chain(scripts).flat_map(lines).collect())
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flatten().map(String::as_str)
    }

    /// Whether one command has a word of each list. A program counts without its folder.
    pub fn has(&self, lists: &[&[&str]]) -> bool {
        let is_in = |word: &str, list: &[&str]| {
            let plain = word.split('[').next().unwrap_or(word).trim_end_matches('/');
            list.contains(&plain.rsplit_once("bin/").map_or(plain, |(_, name)| name))
        };
        let fits = |command: &Vec<String>| {
            lists.iter().all(|list| command.iter().any(|word| is_in(word, list)))
        };
        self.0.iter().any(fits)
    }
}

fn shell_text(script: &Path) -> Option<String> {
    let text = script_text(script)?;
    let first = text.lines().next().filter(|line| line.starts_with("#!"));
    let is_shell = first.is_some_and(|line| line.split(' ').any(|word| word.ends_with("sh")));
    (is_shell || script.extension().is_some_and(|it| it == "sh" || it == "bash")).then_some(text)
}
