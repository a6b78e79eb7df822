//! The man page, in roff.

use crate::subcommand::Topic;

const TOOLS: &str = "firstbad bisect-run row-bisect set-bisect verify judge report gen-history";

pub fn lines(topic: Topic) -> Vec<String> {
    let (spec, page) = (topic.spec, topic.file_name());
    let (name, version) = (escaped(spec.name), env!("CARGO_PKG_VERSION"));
    let mut lines = vec![
        format!(r#".TH {} 1 "" "firstbad {version}" "User Commands""#, page.to_uppercase()),
        // A flag must not be split at the end of a line.
        ".nh\n.ad l".to_owned(),
        format!(".SH NAME\n{} \\- {}", escaped(&page), escaped(spec.about)),
        ".SH SYNOPSIS".to_owned(),
    ];
    lines.extend(spec.usage.iter().map(|form| format!("\\fB{name}\\fR {}\n.br", escaped(form))));
    lines.extend((!topic.subcommands.is_empty()).then(|| ".SH COMMANDS".to_owned()));
    for own in topic.subcommands.iter().map(Topic::of_subcommand) {
        let [page, about] = [&own.file_name(), own.spec.about].map(escaped);
        lines.push(format!(".TP\n\\fB{page}\\fR(1)\n\\&{about}"));
    }
    lines.push(".SH OPTIONS".to_owned());
    for group in spec.all_groups() {
        lines.push(format!(".SS {}", escaped(group.title)));
        for flag in group.flags {
            let names = escaped(&flag.spellings().join(", "));
            let value = flag.value_name().map(|value| format!(" \\fI{}\\fR", escaped(&value)));
            let (value, help) = (value.unwrap_or_default(), escaped(flag.help));
            lines.push(format!(".TP\n\\fB{names}\\fR{value}\n\\&{help}"));
        }
    }
    lines.push(".SH EXIT STATUS".to_owned());
    let exit = |(code, meaning)| format!(".TP\n.B {code}\n\\&{}", escaped(meaning));
    lines.extend(spec.all_exits().map(exit));
    lines.push(".SH EXAMPLES".to_owned());
    for (what, command) in spec.examples {
        let colon = if what.ends_with('?') { "" } else { ":" };
        lines.push(format!(".TP\n\\&{}{colon}\n\\fB{}\\fR", escaped(what), escaped(command)));
    }
    let others = TOOLS.split(' ').filter(|tool| *tool != spec.name);
    let others: Vec<_> = others.map(|tool| format!("\\fB{}\\fR(1)", escaped(tool))).collect();
    lines.push(format!(".SH SEE ALSO\n{}", others.join(", ")));
    lines
}

/// `text` as roff prints it unchanged, so that an example can be pasted.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' => r"\e".to_owned(),
        '-' => r"\-".to_owned(),
        '\'' => r"\(aq".to_owned(),
        '"' => r"\(dq".to_owned(),
        '`' => r"\(ga".to_owned(),
        '^' => r"\(ha".to_owned(),
        '~' => r"\(ti".to_owned(),
        '…' => "...".to_owned(),
        '\n' => "\n.br\n\\&".to_owned(),
        c if c.is_ascii() => c.to_string(),
        c => format!(r"\[u{:04X}]", u32::from(c)),
    };
    text.chars().map(escape).collect()
}
