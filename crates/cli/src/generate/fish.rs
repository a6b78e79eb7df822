//! Completions for fish.

use crate::{Spec, Takes};

const AFTER_DASHES: &str = "contains -- -- (commandline -opc)";
/// What fish would offer if the words after `--` stood alone.
const COMMAND: &str = r#"(set -l words (commandline -opc); set -e words[1..(contains -i -- -- $words)]; complete -C (string join -- " " (string escape -- $words) (commandline -ct))"")"#;

pub fn lines(spec: &Spec) -> Vec<String> {
    let complete = format!("complete -c {}", spec.name);
    let mut lines = vec![format!("{complete} -f")];
    for flag in spec.flags() {
        let short = flag.short.map(|letter| format!(" -s {letter}")).unwrap_or_default();
        let value = match flag.takes {
            Takes::Nothing => String::new(),
            Takes::Text(_) => " -x".to_owned(),
            Takes::Path(_) => " -r -F".to_owned(),
            Takes::Choice(words) => format!(" -x -a '{}'", words.join(" ")),
        };
        let help = flag.summary().replace('\\', r"\\").replace('\'', r"\'");
        lines.push(format!("{complete}{short} -l {}{value} -d '{help}'", flag.long));
    }
    if spec.takes_command {
        lines.push(format!("{complete} -n '{AFTER_DASHES}' -a '{COMMAND}'"));
    }
    lines
}
