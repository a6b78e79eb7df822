//! `{}`, `{name}` and `{tmp}` in a command and in its setup.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use crate::toolchains::shell::{open_quote, shell_script_in};

const CEILING: &str = "GIT_CEILING_DIRECTORIES";

/// The values for one probe. A placeholder without a value is left as it is.
#[derive(Clone, Copy, Default)]
pub struct Placeholders<'a> {
    pub path: Option<&'a OsStr>,
    pub name: Option<&'a OsStr>,
    pub tmp: Option<&'a OsStr>,
}

impl Placeholders<'_> {
    fn table(&self) -> impl Iterator<Item = (&'static str, &'static str, &OsStr)> {
        [
            ("{}", "FIRSTBAD_PATH", self.path),
            ("{name}", "FIRSTBAD_NAME", self.name),
            ("{tmp}", "FIRSTBAD_TMP", self.tmp),
        ]
        .into_iter()
        .filter_map(|(mark, variable, value)| Some((mark, variable, value?)))
    }

    /// The same values as variables. What is filled in for a shell relies on them.
    /// And git, in or beside `{tmp}`, looks for no repository above it.
    pub fn environment(&self) -> Vec<(OsString, Option<OsString>)> {
        let values = self.table().map(|(_, variable, value)| (variable.into(), Some(value.into())));
        let ceiling = self.tmp.and_then(|tmp| Path::new(tmp).parent()).map(|folder| {
            let mut ceilings = OsString::from(folder);
            ceilings
                .extend(std::env::var_os(CEILING).into_iter().flat_map(|old| [":".into(), old]));
            (CEILING.into(), Some(ceilings))
        });
        values.chain(ceiling).collect()
    }

    /// Fills in a command. The script of `sh -c` is filled in as a setup is.
    pub fn in_command(&self, command: &[OsString]) -> Vec<OsString> {
        let script = shell_script_in(command).filter(|&at| command[at] != "{}");
        let fill = |(at, word): (usize, &OsString)| self.fill(word, Some(at) == script);
        command.iter().enumerate().map(fill).collect()
    }

    /// Fills in a line for the shell, so that each value stays text in any quotes or none.
    pub fn in_shell(&self, line: &OsStr) -> OsString {
        self.fill(line, true)
    }

    /// Whether `{}` occurs in `command`.
    pub fn has_path(command: &[OsString]) -> bool {
        let filled = |path: &str| {
            Placeholders { path: Some(path.as_ref()), ..Default::default() }.in_command(command)
        };
        filled("a") != filled("b")
    }

    fn fill(&self, text: &OsStr, for_shell: bool) -> OsString {
        let mut rest = text.as_encoded_bytes();
        let mut filled = Vec::new();
        while let [next, after @ ..] = rest {
            let is_variable = |mark: &str| mark != "{}" && filled.ends_with(b"$");
            let found =
                self.table().find(|(m, ..)| rest.starts_with(m.as_bytes()) && !is_variable(m));
            if let Some(after) = rest.strip_prefix(b"{{}}") {
                filled.extend(b"{}");
                rest = after;
            } else if let Some((mark, variable, value)) = found {
                if for_shell && !is_plain(value) {
                    // A shell never runs what a variable holds, even if we misread its quotes.
                    filled.extend(reference(variable, open_quote(&filled)).into_bytes());
                } else {
                    filled.extend(value.as_encoded_bytes());
                }
                rest = &rest[mark.len()..];
            } else {
                filled.push(*next);
                rest = after;
            }
        }
        OsString::from_vec(filled)
    }
}

fn is_plain(value: &OsStr) -> bool {
    let plain = |byte: &u8| {
        byte.is_ascii_alphanumeric() || b"_-+./:@%=,".contains(byte) || !byte.is_ascii()
    };
    !value.is_empty() && value.as_encoded_bytes().iter().all(plain)
}

fn reference(variable: &str, open_quote: Option<u8>) -> String {
    match open_quote {
        Some(b'"') => format!("${{{variable}}}"),
        Some(b'\'') => format!("'\"${variable}\"'"),
        _ => format!("\"${variable}\""),
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    fn named(name: &str) -> Placeholders<'_> {
        Placeholders {
            path: Some(name.as_ref()),
            name: Some(name.as_ref()),
            tmp: Some("T".as_ref()),
        }
    }

    #[test]
    fn only_the_three_placeholders_are_touched() {
        let command = ["a{}b{name}{tmp}", "{{}} ${name} {other} {", "x=${}"].map(OsString::from);
        assert_eq!(
            named("{tmp}").in_command(&command),
            ["a{tmp}b{tmp}T", "{} ${name} {other} {", "x=${tmp}"]
        );
        assert!(Placeholders::has_path(&command) && !Placeholders::has_path(&command[1..2]));
    }

    #[test]
    fn a_value_stays_text_in_every_kind_of_quotes() {
        for name in ["$(echo x)", "a  b", "it's \"so\" `echo x` \\ *", "plain-1.0"] {
            for argument in ["{}", "\"{}\"", "'{}'", "\"$(printf %s {})\"", "\"\"''{name}"] {
                let script = format!("(: \\' \"'\") # it's\nprintf '[%s]' {argument}");
                let command = named(name).in_command(&["sh", "-ec", &script].map(OsString::from));
                let environment = named(name).environment().into_iter();
                let mut shell = Command::new(&command[0]);
                shell.args(&command[1..]).envs(environment.map(|(k, v)| (k, v.unwrap())));
                assert_eq!(
                    shell.output().unwrap().stdout,
                    format!("[{name}]").as_bytes(),
                    "{script}"
                );
            }
        }
    }
}
