//! What `--generate` prints: the man page and the completions, from the flag table.

mod bash;
mod fish;
mod man;
mod zsh;

use crate::Spec;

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
