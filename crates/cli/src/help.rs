//! The text of `--help`.

use crate::Flag;
use crate::subcommand::Topic;

const HELP_COLUMN: usize = 28;
const WIDTH: usize = 100;

pub fn render(Topic { spec, subcommands, .. }: Topic) -> String {
    let examples = spec.examples.iter().map(|(what, command)| format!("  # {what}\n  {command}"));
    let mut examples = Some(["\nExamples:".to_owned()].into_iter().chain(examples));
    let mut lines = vec![format!("{}: {}", spec.name, spec.about), "\nUsage:".to_owned()];
    lines.extend(spec.usage.iter().map(|form| format!("  {} {form}", spec.name)));
    // People at a terminal want an example first, and the scripts' tools are looked up by flag.
    lines.extend(examples.take_if(|_| spec.name.contains("firstbad")).into_iter().flatten());
    lines.extend((!subcommands.is_empty()).then(|| "\nCommands:".to_owned()));
    lines.extend(subcommands.iter().map(|it| format!("  {:<8} {}", it.word(), it.spec.about)));
    for group in spec.all_groups() {
        lines.push(format!("\n{}:", group.title));
        lines.extend(group.flags.iter().flat_map(flag_lines));
    }
    lines.push("\nExit codes:".to_owned());
    lines.extend(spec.all_exits().map(|(code, meaning)| format!("  {code:<4} {meaning}")));
    lines.extend(examples.into_iter().flatten());
    lines.join("\n") + "\n"
}

fn flag_lines(flag: &Flag) -> Vec<String> {
    let short = flag.short.map(|letter| format!("-{letter}, ")).unwrap_or_default();
    let mut lines = Vec::new();
    let mut line = format!("  {short}{} ", flag.synopsis());
    let mut has_room = line.len() < HELP_COLUMN;
    for word in flag.help.split(' ') {
        if !has_room || line.len() + word.len() >= WIDTH {
            lines.push(std::mem::take(&mut line).trim_end().to_owned());
            has_room = true;
        }
        line = format!("{line:<0$} {word}", HELP_COLUMN - 1);
    }
    lines.push(line);
    lines
}
