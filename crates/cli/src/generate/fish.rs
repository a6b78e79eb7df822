//! Completions for fish.

use crate::Takes;
use crate::subcommand::Topic;

const AFTER_DASHES: &str = "contains -- -- (commandline -opc)";
/// What fish would offer if the words after `--` stood alone.
const COMMAND: &str = r#"(set -l words (commandline -opc); set -e words[1..(contains -i -- -- $words)]; complete -C (string join -- " " (string escape -- $words) (commandline -ct))"")"#;

pub fn lines(topic: Topic) -> Vec<String> {
    let complete = format!("complete -c {}", topic.file_name());
    let mut lines = vec![format!("{complete} -f")];
    let is_first = "test (count (commandline -opc)) = 1";
    for subcommand in topic.subcommands {
        let (word, about) = (subcommand.word(), quoted(subcommand.spec.about));
        lines.push(format!("{complete} -n '{is_first}' -a {word} -d {about}"));
        let is_named = format!("contains -- {word} (commandline -opc)[2]");
        lines.extend(flags(&complete, Some(&is_named), Topic::of_subcommand(subcommand)));
    }
    lines.extend(flags(&complete, (!topic.subcommands.is_empty()).then_some(is_first), topic));
    lines
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
}

fn flags(complete: &str, condition: Option<&str>, topic: Topic) -> Vec<String> {
    let (spec, mut lines) = (topic.spec, Vec::new());
    if spec.takes_command {
        let conditions: Vec<_> = condition.into_iter().chain([AFTER_DASHES]).collect();
        lines.push(format!("{complete} -n '{}' -a '{COMMAND}'", conditions.join("; and ")));
    }
    let complete = condition.map_or(complete.to_owned(), |it| format!("{complete} -n '{it}'"));
    lines.extend(matches!(topic.operands, Takes::Path(_)).then(|| format!("{complete} -F")));
    for flag in spec.flags() {
        let short = flag.short.map(|letter| format!(" -s {letter}")).unwrap_or_default();
        let value = match flag.takes {
            Takes::Nothing => String::new(),
            Takes::Text(_) => " -x".to_owned(),
            Takes::Path(_) => " -r -F".to_owned(),
            Takes::Choice(words) => format!(" -x -a '{}'", words.join(" ")),
        };
        let help = quoted(flag.summary());
        lines.push(format!("{complete}{short} -l {}{value} -d {help}", flag.long));
    }
    lines
}
