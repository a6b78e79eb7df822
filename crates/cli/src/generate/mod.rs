//! What `--generate` prints: the man page and the completions, from the flag table.

mod bash;
mod fish;
mod man;
mod zsh;

use crate::{Flag, Spec};

/// `kind` is one of the words of [`crate::flag::GENERATE`].
pub fn render(spec: &Spec, kind: &str) -> String {
    let lines = match kind {
        "bash" => bash::lines(spec),
        "zsh" => zsh::lines(spec),
        "fish" => fish::lines(spec),
        _ => man::lines(spec),
    };
    lines.join("\n") + "\n"
}

/// `-q` and `--quiet`.
fn spellings(flag: &Flag) -> Vec<String> {
    flag.short.map(|letter| format!("-{letter}")).into_iter().chain([flag.to_string()]).collect()
}

/// The help without its default, to fit in a menu.
fn summary(flag: &Flag) -> &'static str {
    flag.help.split_once(" [default").map_or(flag.help, |(summary, _)| summary)
}
