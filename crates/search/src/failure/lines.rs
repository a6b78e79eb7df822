//! What single lines of output say: where the error starts, what it quotes, and which file it misses.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// How programs say that a file is not there, in lower case.
const NOT_THERE: [&str; 5] = ["no such file", "not found", "cannot find", "not exist", "enoent"];

/// A frame of a stack: of node, Java or .NET; of Python; of Ruby; of Rust or C; of Go.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    let frame = r#"^(?:[\t ]+(?:at |File "|from .*:[0-9]|[0-9]+: |/.*\.go:[0-9])| *#[0-9]+ |[^ ]+\.[^ ]+\([^ ]*(?: [^ a-z]\S*)*\)$)"#;
    Regex::new(frame).expect("the pattern is ours")
});
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    let quoted = r#"(?-u:\B)'([^']*)'|"([^"]*)"|`([^`]*)`|=\(([^()]*)\)|‘([^’]*)’|“([^”]*)”"#;
    Regex::new(quoted).expect("the pattern is ours")
});

/// The private folder of a fragment or of a checkout, as the engine names them.
static SCRATCH: LazyLock<Regex> = LazyLock::new(|| {
    let inside = r"worker-[0-9]+/fragment|[0-9]+/_(?:/[^/\s]+_)*/[^/\s]+";
    Regex::new(&format!(r"(?:/[\w.-]+)*/firstbad-\w{{6}}/(?:{inside})/")).expect("it is ours")
});

/// Output for a reader, with the paths in a checkout or to a fragment made relative.
pub fn without_scratch(output: &str) -> Cow<'_, str> {
    if output.contains("/firstbad-") { SCRATCH.replace_all(output, "") } else { output.into() }
}

pub(super) fn is_frame(line: &str) -> bool {
    FRAME.is_match(line)
}

/// The line at which the error starts, if one says that it does.
pub(super) fn announced(output: &str) -> Option<&str> {
    let (lines, start) = lines_and_start(output);
    start.map(|start| lines[start])
}

pub fn quoted(line: &str) -> impl Iterator<Item = regex::Match<'_>> {
    QUOTED.captures_iter(line).filter_map(|groups| groups.iter().skip(1).flatten().next())
}

/// Whatever may be a path in the lines that say that a file is not there.
pub fn missing_files(output: &str) -> impl Iterator<Item = &str> {
    let complains = |line: &&str| NOT_THERE.iter().any(|it| line.to_lowercase().contains(it));
    let pieces = output.lines().filter(complains).flat_map(|it| it.split([':', '\'', '"', '`']));
    pieces.flat_map(|it| it.split(' ').chain([it.trim()]))
}

/// The lines that are neither blank nor part of a traceback, and at which of them the error starts.
pub(super) fn lines_and_start(output: &str) -> (Vec<&str>, Option<usize>) {
    let (mut lines, mut raised, mut is_in_frames) = (Vec::new(), None, false);
    for line in output.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
        let is_indented = line.starts_with([' ', '\t']);
        if line.contains("Traceback (most recent call last)") || line.starts_with("  File \"") {
            is_in_frames = true;
        } else if !is_indented || !is_in_frames && !line.trim_start().starts_with("at ") {
            // Of Python's chained exceptions, the last is the one that ended the program.
            raised = if std::mem::take(&mut is_in_frames) { Some(lines.len()) } else { raised };
            lines.push(line);
        }
    }
    let start = raised.or_else(|| lines.iter().position(|line| announces_an_error(line)));
    (lines, start)
}

/// As `ERROR 1366: …` and `TypeError: …` do, and `errors: 0` or a quoted `throw` do not.
fn announces_an_error(line: &str) -> bool {
    let line = line.to_lowercase();
    let Some((before, _)) = line.rsplit_once(": ").or(line.rsplit_once(':')) else { return false };
    let mut words = before.split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_sign = |word: &str| {
        ["error", "exception"].iter().any(|end| word.ends_with(end))
            || ["fatal", "panicked"].contains(&word)
    };
    !["throw ", "warning", "notice"].iter().any(|it| before.contains(it)) && words.any(is_sign)
}
