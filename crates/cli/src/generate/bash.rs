//! Completions for bash.

use crate::{Spec, Takes};

/// After `--` comes a command, and then its own arguments.
const COMMAND: &str = r#"    local at
    for ((at = 1; at < COMP_CWORD; at++)); do
        if [[ ${COMP_WORDS[at]} == -- ]]; then
            ((at + 1 == COMP_CWORD)) && mapfile -t COMPREPLY < <(compgen -c -- "$word")
            compopt -o default 2>/dev/null
            return
        fi
    done"#;

pub fn lines(spec: &Spec) -> Vec<String> {
    let function = format!("_firstbad_{}", spec.name.replace('-', "_"));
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
    let flags: Vec<_> = spec.flags().map(ToString::to_string).collect();
    lines.push(format!("        *) {} ;;", offer(&flags.join(" "))));
    lines.push(format!("    esac\n}}\ncomplete -F {function} {}", spec.name));
    lines
}
