//! Completions for zsh: a file for `fpath`, named after the tool with `_` before it.

use crate::Takes;
use crate::subcommand::Topic;

/// After `--` comes a command, which zsh completes as if it stood alone.
const COMMAND: &str = "local dashes=${words[(ie)--]}
if ((dashes < CURRENT)); then
  shift $dashes words
  ((CURRENT -= dashes))
  _normal
  return
fi";

pub fn lines(topic: Topic) -> Vec<String> {
    let mut lines = vec![format!("#compdef {}\n", topic.file_name())];
    for subcommand in topic.subcommands {
        lines.push(format!("if ((CURRENT > 2)) && [[ $words[2] == {} ]]; then", subcommand.word()));
        lines.push("shift words\n((CURRENT--))".to_owned());
        lines.extend(arguments(Topic::of_subcommand(subcommand)));
        lines.push("return\nfi".to_owned());
    }
    lines.extend(arguments(topic));
    lines
}

fn arguments(Topic { spec, operands, subcommands }: Topic) -> Vec<String> {
    let mut lines = Vec::from_iter(spec.takes_command.then(|| COMMAND.to_owned()));
    let mut call = vec!["_arguments -s".to_owned()];
    let words: Vec<_> = subcommands.iter().map(|subcommand| subcommand.word()).collect();
    call.extend(match operands {
        Takes::Path(name) => Some(format!("'*:{}:_files'", escaped(name))),
        Takes::Text(name) => Some(format!("'*:{}:()'", escaped(name))),
        _ => (!words.is_empty()).then(|| format!("'1:command:({})'", words.join(" "))),
    });
    for flag in spec.flags() {
        let value = match flag.takes {
            Takes::Nothing => String::new(),
            Takes::Text(name) => format!(":{}: ", escaped(name)),
            Takes::Path("DIR") => ":DIR:_files -/".to_owned(),
            Takes::Path(name) => format!(":{}:_files", escaped(name)),
            Takes::Choice(words) => format!(":{}:({})", flag.long, words.join(" ")),
        };
        for name in flag.spellings() {
            let joint = match flag.takes {
                Takes::Nothing => "",
                _ if name.starts_with("--") => "=",
                _ => "+",
            };
            // With `*`, a flag may be repeated, as every one of ours may.
            let entry = format!("*{name}{joint}[{}]{value}", escaped(flag.summary()));
            call.push(format!("'{}'", entry.replace('\'', r"'\''")));
        }
    }
    lines.push(call.join(" \\\n  "));
    lines
}

fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace(':', r"\:")
}
