//! The loader's error among all that it printed: after its traceback, and before its advice.

const MOST_LINES: usize = 6;
/// How advice starts, in lower case.
const ADVICE: [&str; 6] = [
    "you might want",
    "possible fix",
    "possible solution",
    "hint:",
    "for further information",
    "usage:",
];

/// The lines that say why the load failed. Without any that sounds like it, the last ones.
pub fn complaint(output: &str) -> impl Iterator<Item = &str> {
    let (lines, start) = lines_and_start(output);
    let start = start.unwrap_or(lines.len().saturating_sub(MOST_LINES));
    let is_advice = |line: &str| ADVICE.iter().any(|it| line.trim().to_lowercase().starts_with(it));
    let own = lines.into_iter().skip(start).take(MOST_LINES).enumerate();
    own.take_while(move |(place, line)| *place == 0 || !is_advice(line)).map(|(_, line)| line)
}

/// The one line that says most.
pub fn headline(output: &str) -> Option<&str> {
    let (lines, start) = lines_and_start(output);
    start.map(|start| lines[start]).or(lines.last().copied()).map(str::trim)
}

/// The lines that are neither blank nor part of a traceback, and at which of them the error starts.
fn lines_and_start(output: &str) -> (Vec<&str>, Option<usize>) {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(output: &str) -> Vec<&str> {
        complaint(output).collect()
    }

    #[test]
    fn the_error_is_found_between_a_traceback_and_advice() {
        let polars = "loading\nTraceback (most recent call last):\n  File \"l.py\", line 3, in x\n    \
            read()\npolars.exceptions.ComputeError: could not parse `five`\n\nThe offset is 9.\n\n\
            You might want to try:\n- this\n- that\n- more\n- and more\n- yet more\n- the last\n";
        let error = "polars.exceptions.ComputeError: could not parse `five`";
        assert_eq!(shown(polars), [error, "The offset is 9."]);
        assert_eq!(headline(polars), Some(error));
        let node = "l.js:3\n  throw new Error(`bad: ${x}`);\nError: bad: 7\n    at f (l.js:3:9)\n";
        assert_eq!(shown(node), ["Error: bad: 7"]);
    }

    #[test]
    fn without_an_error_the_end_is_shown() {
        let output = "errors: 0\n2\n3\n4\n5\n6\nno good\n";
        assert_eq!(shown(output), ["2", "3", "4", "5", "6", "no good"]);
        assert_eq!((headline(output), headline(" \n")), (Some("no good"), None));
    }
}
