//! All that we guess about a user's command: its shell, its quotes, its interpreter, its scripts.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use firstbad_process::looks_like_script;

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh"];
/// Each with the switches after which the next word is still the script. These
/// decide which files a journal is made for, so one more would refuse some stored journals.
const INTERPRETERS: &[(&str, &str)] = &[
    ("sh", "eux"),
    ("bash", "eux"),
    ("dash", "eux"),
    ("zsh", "eux"),
    ("python", "BEIOSbqsu"),
    ("perl", "w"),
    ("ruby", "w"),
    ("node", ""),
    ("php", ""),
    ("Rscript", ""),
];
const PYPY: (&str, &str) = ("pypy", "BEIOSbqsu");
const MOST_SCRIPT_BYTES: u64 = 64 << 10;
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

/// The files that a command has among its words: also in the line of `sh -c`, after `--flag=`, and
/// before the `::` of a test's name.
pub fn files_among(command: &[OsString]) -> Vec<PathBuf> {
    let line = shell_script_in(command).map(|at| shell_words(&command[at].to_string_lossy()));
    let mut files = Vec::new();
    for word in command.iter().map(PathBuf::from).chain(line.into_iter().flatten()) {
        let text = word.to_str().unwrap_or_default();
        let value = text.split_once('=').map(|(_, value)| value);
        let inner = [value, text.split_once("::").map(|(file, _)| file)].into_iter().flatten();
        let file = [word.clone()].into_iter().chain(inner.map(Into::into)).find(|it| it.is_file());
        files.extend(file.filter(|file| !files.contains(file)));
    }
    files
}

/// `command`, or `sh -c` with it if it is one line for a shell. One plain word is always a program,
/// since the setup may yet make it.
pub fn through_shell(command: Vec<OsString>) -> Vec<OsString> {
    let [line] = &command[..] else { return command };
    let has_syntax = |c: char| c.is_whitespace() || OPERATORS.contains(c) || "$*?~'\"".contains(c);
    let is_program = Path::new(line).is_file() || which::which(line).is_ok();
    match !is_program && line.to_string_lossy().contains(has_syntax) {
        true => vec!["sh".into(), "-c".into(), line.clone()],
        false => command,
    }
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
pub fn shell_words(line: &str) -> Vec<PathBuf> {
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
    INTERPRETERS.iter().any(|known| known.0 == plain_name(path))
}

/// A program's name without its version, such as `python` for `/usr/bin/python3.11`.
fn plain_name(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

/// The file that an interpreter is plainly told to run. Without it, the interpreter exits with a
/// code that would pass for a failed load.
pub fn script_of(command: &[OsString]) -> Option<&Path> {
    let (program, arguments) = command.split_first()?;
    let name = plain_name(Path::new(program));
    let &(name, switches) = INTERPRETERS.iter().chain(&[PYPY]).find(|known| known.0 == name)?;
    let is_switch = |word: &str| {
        word.strip_prefix('-')
            .is_some_and(|s| !s.is_empty() && s.chars().all(|c| switches.contains(c)))
    };
    let word = arguments.iter().find(|word| !word.to_str().is_some_and(is_switch))?.to_str()?;
    let script = Path::new(word);
    let is_found_elsewhere = match name {
        "node" => script.extension().is_none(),
        "bash" | "zsh" => std::env::var_os("PATH")
            .is_some_and(|path| std::env::split_paths(&path).any(|dir| dir.join(script).is_file())),
        _ => false,
    };
    // Python also runs a folder inside an archive.
    let is_inside_file = script.ancestors().skip(1).any(Path::is_file);
    let is_plain = !word.starts_with(['-', '+']) && !word.contains('{');
    (is_plain && !is_found_elsewhere && !is_inside_file).then_some(script)
}

/// The place of SCRIPT in `… sh -c SCRIPT`.
pub fn shell_script_in(command: &[OsString]) -> Option<usize> {
    let is_shell = |word: &OsString| SHELLS.iter().any(|shell| Path::new(word).ends_with(shell));
    let is_dash_c = |word: &OsString| {
        matches!(word.as_encoded_bytes(), [b'-', letters @ ..]
            if letters.contains(&b'c') && letters.iter().all(u8::is_ascii_alphabetic))
    };
    let shell = command.iter().position(is_shell)?;
    let mut options = command[shell + 1..]
        .iter()
        .take_while(|word| word.as_encoded_bytes().starts_with(b"-") || *word == "pipefail");
    Some(shell + options.position(is_dash_c)? + 2).filter(|&script| script < command.len())
}

/// The innermost quote, parenthesis, backtick or comment that is open at the end of `script`.
pub fn open_quote(script: &[u8]) -> Option<u8> {
    let mut open = Vec::new();
    let mut bytes = script.iter().copied().peekable();
    let mut previous = b' ';
    while let Some(byte) = bytes.next() {
        let starts_word = std::mem::replace(&mut previous, byte).is_ascii_whitespace();
        match (open.last().copied(), byte) {
            (Some(b'#'), b'\n') | (Some(b'('), b')') => drop(open.pop()),
            (Some(b'#'), _) => {}
            (None | Some(b'('), b'#') if starts_word => open.push(byte),
            (Some(quote), _) if quote == byte && quote != b'(' => drop(open.pop()),
            (Some(b'\''), _) => {}
            (_, b'\\') => drop(bytes.next()),
            (_, b'$') => open.extend(bytes.next_if_eq(&b'(')),
            (Some(b'"'), b'\'' | b'(') => {}
            (_, b'\'' | b'"' | b'`' | b'(') => open.push(byte),
            _ => {}
        }
    }
    open.pop()
}

/// `path` in a form that no program takes for a flag.
pub fn as_argument(path: &Path) -> PathBuf {
    let looks_like_flag = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    if looks_like_flag { Path::new(".").join(path) } else { path.to_owned() }
}

/// The start of a file, unless that is a binary one.
pub fn script_text(file: &Path) -> Option<String> {
    let mut text = Vec::new();
    File::open(file).and_then(|file| file.take(MOST_SCRIPT_BYTES).read_to_end(&mut text)).ok()?;
    (!text.contains(&0)).then(|| String::from_utf8_lossy(&text).into_owned())
}
