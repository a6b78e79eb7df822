//! Which of the caller's files make up a judge or a loader.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

const INTERPRETERS: &[&str] =
    &["sh", "bash", "dash", "zsh", "python", "node", "perl", "ruby", "php", "Rscript"];
const EXTENSIONS: &[&str] = &["sh", "bash", "py", "js", "mjs", "ts", "pl", "rb", "sql", "awk"];
const OPERATORS: &str = ";&|<>()`";

/// The scripts that a command and its setup name.
///
/// Other files among the words do not count: they may be logs or databases, which probes change.
pub fn scripts_among(command: &[OsString], setup: Option<&OsString>) -> Vec<PathBuf> {
    let mut scripts = Vec::from_iter(command.first().and_then(program));
    // Any word may be a line for the shell, as after `sh -c`.
    let lines = command.iter().chain(setup).map(|line| shell_words(&line.to_string_lossy()));
    for words in lines.chain([command.iter().map(PathBuf::from).collect()]) {
        for (at, word) in words.iter().enumerate().filter(|(_, word)| word.is_file()) {
            let before = at.checked_sub(1).map(|before| words[before].as_path());
            let is_script = before.is_some_and(is_interpreter) || looks_like_script(word);
            if is_script && before != Some(Path::new(">")) && !scripts.contains(word) {
                scripts.push(word.clone());
            }
        }
    }
    scripts
}

/// A program named by its path, or a script on `PATH` that is no wrapper of an interpreter.
fn program(word: &OsString) -> Option<PathBuf> {
    if word.as_encoded_bytes().contains(&b'/') {
        return Some(PathBuf::from(word)).filter(|path| path.is_file());
    }
    which::which(word).ok().filter(|path| looks_like_script(path) && !is_interpreter(path))
}

/// Near enough to a shell's reading to find paths: operators stand apart, and a leading `~` or
/// variable is filled in.
fn shell_words(line: &str) -> Vec<PathBuf> {
    let apart = |c: char| if OPERATORS.contains(c) { format!(" {c} ") } else { c.to_string() };
    let words = shlex::split(&line.chars().map(apart).collect::<String>()).unwrap_or_default();
    let filled = |word: &str| {
        let (start, rest) = word.split_once('/').unwrap_or((word, ""));
        let variable = if start == "~" { "HOME" } else { start.strip_prefix('$')? };
        let value = PathBuf::from(std::env::var_os(variable.trim_matches(['{', '}']))?);
        Some(if rest.is_empty() { value } else { value.join(rest) })
    };
    words.iter().map(|word| filled(word).unwrap_or_else(|| word.into())).collect()
}

fn is_interpreter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    INTERPRETERS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

fn looks_like_script(path: &Path) -> bool {
    let mut start = [0; 2];
    let was_read = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    (was_read && &start == b"#!")
        || path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|e| extension == *e))
}
