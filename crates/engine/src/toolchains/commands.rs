//! The words of a test, of its setup, and of the shell scripts that those name.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::toolchains::shell::{script_text, scripts_among, shell_words};

/// Words that only lead up to a command's program.
const PREFACES: [&str; 10] = ["env", "sudo", "exec", "time", "sh", "bash", "if", "then", "do", "!"];

pub struct Commands {
    /// Each simple command's words.
    simple: Vec<Vec<String>>,
    pub scripts: Vec<PathBuf>,
}

impl Commands {
    pub fn of(command: &[OsString], setup: Option<&OsString>) -> Self {
        let typed = command.iter().chain(setup);
        let typed = typed.map(|word| word.to_string_lossy().into_owned());
        let scripts = scripts_among(command, setup);
        let mut simple = vec![Vec::from_iter(typed.clone().take(command.len()))];
        for text in typed.chain(scripts.iter().filter_map(|it| shell_text(it))) {
            for line in text.replace("\\\n", " ").lines() {
                let words =
                    Vec::from_iter(shell_words(line).iter().map(|it| it.display().to_string()));
                simple.extend(words.split(|word| ";&|()".contains(word)).map(<[_]>::to_vec));
            }
        }
        Self { simple, scripts }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.simple.iter().flatten().map(String::as_str)
    }

    /// Each command from its program on.
    pub fn programs(&self) -> impl Iterator<Item = &[String]> {
        let is_preface = |it: &&String| {
            PREFACES.contains(&it.as_str()) || it.contains('=') || it.starts_with('-')
        };
        let start = move |words: &[String]| words.iter().take_while(is_preface).count();
        self.simple.iter().map(move |words| &words[start(words)..]).filter(|it| !it.is_empty())
    }

    /// The files and folders that they name: also after `=`, in `-Cfolder`, and from where `cd` leads.
    pub fn paths(&self) -> Vec<PathBuf> {
        let readings = self.words().flat_map(|word| {
            let value = word.strip_prefix('-').and_then(|flag| flag.get(1..));
            [Some(word), word.split_once('=').map(|(_, value)| value), value]
        });
        let words = BTreeSet::from_iter(readings.flatten().filter(|it| !it.is_empty()));
        let moves = self.programs().filter(|words| words[0] == "cd").filter_map(|it| it.get(1));
        let folders =
            BTreeSet::from_iter(moves.map(Path::new).filter(|it| it.is_dir()).chain(["".as_ref()]));
        let named = folders.iter().flat_map(|folder| words.iter().map(|word| folder.join(word)));
        named.filter(|path| path.exists()).chain(self.scripts.iter().cloned()).collect()
    }
}

fn shell_text(script: &Path) -> Option<String> {
    let text = script_text(script)?;
    let first = text.lines().next().filter(|line| line.starts_with("#!"));
    let is_shell = first.is_some_and(|line| line.split(' ').any(|word| word.ends_with("sh")));
    (is_shell || script.extension().is_some_and(|it| it == "sh" || it == "bash")).then_some(text)
}
