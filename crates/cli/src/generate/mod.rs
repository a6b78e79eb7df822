//! What `--generate` prints: the man page and the completions, from the flag table.

mod bash;
mod fish;
mod man;
mod zsh;

use crate::subcommand::Topic;

/// `kind` is one of the words of [`crate::flag::GENERATE`].
pub fn render(topic: Topic, kind: &str) -> String {
    let lines = match kind {
        "bash" => bash::lines(topic),
        "zsh" => zsh::lines(topic),
        "fish" => fish::lines(topic),
        _ => man::lines(topic),
    };
    lines.join("\n") + "\n"
}
