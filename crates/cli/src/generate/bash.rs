//! Completions for bash.

use crate::subcommand::Topic;
use crate::{Subcommand, Takes};

/// After `--` comes a command, and then its own arguments.
const COMMAND: &str = r#"    local at
    for ((at = 1; at < COMP_CWORD; at++)); do
        if [[ ${COMP_WORDS[at]} == -- ]]; then
            ((at + 1 == COMP_CWORD)) && mapfile -t COMPREPLY < <(compgen -c -- "$word")
            compopt -o default 2>/dev/null
            return
        fi
    done"#;

pub fn lines(topic: Topic) -> Vec<String> {
    let parts = topic.subcommands.iter().map(Topic::of_subcommand).chain([topic]);
    let complete = format!("complete -F {} {}", function_name(topic), topic.file_name());
    parts.flat_map(function).chain([complete]).collect()
}

/// Git's own completions call `_git_NAME` for `git NAME`.
fn function_name(topic: Topic) -> String {
    let prefix = if topic.spec.is_gits() { "" } else { "_firstbad" };
    format!("{prefix}_{}", topic.file_name().replace('-', "_"))
}

fn function(topic: Topic) -> Vec<String> {
    let (spec, function) = (topic.spec, function_name(topic));
    let offer =
        |words: &str| format!(r#"mapfile -t COMPREPLY < <(compgen -W '{words}' -- "$word")"#);
    let mut lines = vec![
        format!("{function}() {{"),
        "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}".to_owned(),
        "    # Bash splits --flag=value into three words.".to_owned(),
        "    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}".to_owned(),
        "    [[ $word == = ]] && word=".to_owned(),
        "    COMPREPLY=()".to_owned(),
    ];
    for subcommand in topic.subcommands {
        let (word, own) = (subcommand.word(), function_name(Topic::of_subcommand(subcommand)));
        let is_named = format!("$COMP_CWORD -gt 1 && ${{COMP_WORDS[1]}} == {word}");
        lines.push(format!("    [[ {is_named} ]] && {{ {own}; return; }}"));
    }
    lines.extend(spec.takes_command.then(|| COMMAND.to_owned()));
    lines.push("    case $flag in".to_owned());
    for flag in spec.flags() {
        let action = match flag.takes {
            Takes::Nothing => continue,
            Takes::Text(_) => ":".to_owned(),
            Takes::Path(_) => "compopt -o default 2>/dev/null".to_owned(),
            Takes::Choice(words) => offer(&words.join(" ")),
        };
        lines.push(format!("        {}) {action} ;;", flag.spellings().join(" | ")));
    }
    let mut words: Vec<_> =
        topic.subcommands.iter().map(Subcommand::word).map(Into::into).collect();
    words.extend(spec.flags().map(ToString::to_string));
    let files = matches!(topic.operands, Takes::Path(_))
        .then_some("[[ $word != -* ]] && compopt -o default 2>/dev/null || ");
    lines.push(format!("        *) {}{} ;;", files.unwrap_or_default(), offer(&words.join(" "))));
    lines.push("    esac\n}".to_owned());
    lines
}
