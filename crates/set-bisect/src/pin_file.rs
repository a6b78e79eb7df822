//! One file of pins or settings: `name==version`, `name@version`, `NAME=value` and the like.

use std::collections::HashMap;

use firstbad_history::List;
use firstbad_verdict::Result;
use firstbad_verdict::text::inline;

use crate::items::too_many;
use crate::messages::ListFlaw;
use crate::options::MOST_ITEMS;

pub struct PinFile {
    pub entries: Vec<Entry>,
    /// The place of each entry that has a name, by its key.
    pub places: HashMap<String, usize>,
}

/// A line, with those that continue it.
pub struct Entry {
    pub text: String,
    /// `None` for a comment, a blank line or a rule.
    pub pin: Option<Pin>,
}

#[derive(Debug, PartialEq)]
pub struct Pin {
    pub name: String,
    /// What is the same for one name in both files.
    pub key: String,
    /// What counts of the rest.
    pub value: String,
    pub is_setting: bool,
}

impl PinFile {
    pub fn of(list: &List) -> Result<Self> {
        let (mut entries, mut places, mut numbers) = (Vec::new(), HashMap::new(), Vec::new());
        let mut lines = list.all_lines();
        while let Some((first, number)) = lines.next() {
            let mut text = first.to_owned();
            let (is_comment, mut open) = (first.trim_start().starts_with('#'), open_quote(first));
            // In a setting, a backslash with no space before it is a part of the value.
            let is_setting = Pin::of(first).is_some_and(|it| it.is_setting);
            let goes_on = |text: &str| text.ends_with(if is_setting { " \\" } else { "\\" });
            while !is_comment && (goes_on(&text) || open.is_some()) {
                let Some((more, _)) = lines.next() else { break };
                text.extend(["\n", more]);
                open.take_if(|quote| closes(more, *quote));
            }
            if open.is_some() && !is_comment {
                return Err(list.refusal(ListFlaw::OpenQuote(number)));
            }
            let pin = Pin::of(&text);
            if let Some(Pin { name, key, .. }) = &pin {
                if let Some(earlier) = places.insert(key.clone(), entries.len()) {
                    let (name, earlier) = (inline(name), numbers[earlier]);
                    return Err(list.refusal(ListFlaw::Repeated { name, earlier, line: number }));
                } else if places.len() > MOST_ITEMS {
                    return Err(too_many(list.shown.display(), "names"));
                }
            }
            entries.push(Entry { text, pin });
            numbers.push(number);
        }
        Ok(Self { entries, places })
    }

    /// A marker tells the lines of a package apart only where one of the files has several.
    pub fn pair(files: &mut [Self; 2]) {
        let bare = |key: &str| key.split(';').next().unwrap_or(key).to_owned();
        let mut lines = HashMap::<String, [usize; 2]>::new();
        for (side, file) in files.iter().enumerate() {
            file.places.keys().for_each(|key| lines.entry(bare(key)).or_default()[side] += 1);
        }
        for Self { entries, places } in files {
            for (at, pin) in
                entries.iter_mut().enumerate().filter_map(|(at, it)| Some((at, it.pin.as_mut()?)))
            {
                if lines[&bare(&pin.key)] == [1, 1] {
                    pin.key = bare(&pin.key);
                    places.insert(pin.key.clone(), at);
                }
            }
        }
    }
}

/// Without what `npm ls` and its like draw before a package.
fn without_branch(line: &str) -> &str {
    let rest = line.trim_start_matches(|c| "│├└─┬+`|- ".contains(c));
    let branch = &line[..line.len() - rest.len()];
    if branch.contains('─') || branch.ends_with("-- ") { rest } else { line }
}

/// The quote that starts the value of `line`, if that goes on in the next.
fn open_quote(line: &str) -> Option<char> {
    let mut value = line.split_once('=')?.1.chars();
    value.next().filter(|&quote| "\"'".contains(quote) && !closes(value.as_str(), quote))
}

fn closes(text: &str, quote: char) -> bool {
    text.match_indices(quote)
        .any(|(at, _)| quote == '\'' || !text[..at].replace("\\\\", "").ends_with('\\'))
}

impl Pin {
    fn of(text: &str) -> Option<Self> {
        let line = text.replace("\\\n", " ");
        let line = line.trim();
        let line = without_branch(line);
        let plain = |name: &str, value: &str| Self {
            name: name.into(),
            key: name.into(),
            value: value.into(),
            is_setting: value.starts_with('='),
        };
        if let Some(comment) = line.strip_prefix('#') {
            let name = comment.trim_start().strip_suffix(" is not set")?;
            return (!name.contains(' ')).then(|| plain(name, "=n"));
        } else if !line.contains(char::is_alphanumeric) {
            return None;
        } else if let Some((_, egg)) = line.split_once("#egg=") {
            return Some(Self::of_package(egg.split(['&', '[', ' ']).next()?, line));
        } else if line.starts_with(['-', '['])
            || line.split('=').next()?.contains("://") && !line.contains('@')
        {
            // An option of pip's, a heading or an address is its own name.
            return Some(plain(line, ""));
        }
        let line = line.strip_prefix("export ").map_or(line, str::trim_start);
        // The first `@` of `@scope/name@1.0` belongs to the name.
        let ends_name = |&(at, c): &(usize, char)| at > 0 && "=@<>!~[;:, \t".contains(c);
        let (name, rest) =
            line.split_at(line.char_indices().find(ends_name).map_or(line.len(), |it| it.0));
        let operator = rest.trim_start();
        let is_requirement =
            ["==", ">", "<", "~=", "!=", "[", ";", "@ "].iter().any(|it| operator.starts_with(it));
        Some(match is_requirement || rest.is_empty() && name.contains(char::is_lowercase) {
            true => Self::of_package(name, rest),
            false => plain(name, operator),
        })
    }

    /// As pip reads it: neither letter case nor the kind of dash tells two names apart, and a marker
    /// does.
    fn of_package(name: &str, rest: &str) -> Self {
        let words = rest.split_whitespace().take_while(|word| !word.starts_with('#'));
        let value = String::from_iter(words.filter(|word| !word.starts_with("--hash")));
        let marker = value.find(';').map_or("", |at| &value[at..]).replace('"', "'");
        let key = name.to_lowercase().replace(['_', '.'], "-") + &marker;
        Self { name: name.into(), key, value, is_setting: false }
    }
}

#[cfg(test)]
mod tests {
    use super::Pin;

    #[test]
    fn each_kind_of_line_has_its_name() {
        for (line, name) in [
            ("Flask==3.0.0", "Flask"),
            ("  flask[async] >= 2 ; python_version < '3.9'", "flask"),
            ("app @ git+https://example.org/app@1a2b", "app"),
            ("-e git+https://example.org/app@1a2b#egg=app&subdirectory=x", "app"),
            ("--index-url https://example.org", "--index-url https://example.org"),
            ("@types/node@20.1.0", "@types/node"),
            ("export PROXY=http://a@example.org", "PROXY"),
            ("net.ipv4.ip_forward = 1", "net.ipv4.ip_forward"),
            ("# CONFIG_SMP is not set", "CONFIG_SMP"),
            ("numpy    1.26.4", "numpy"),
            ("│ └── left-pad@1.3.0", "left-pad"),
            ("`-- @types/node@20.1.0", "@types/node"),
        ] {
            assert_eq!(Pin::of(line).unwrap().name, name, "{line}");
        }
        for line in ["", "  ", "# via flask", "# the level is not set", "------- -----"] {
            assert_eq!(Pin::of(line), None, "{line}");
        }
    }

    #[test]
    fn only_a_package_may_be_spelled_in_two_ways() {
        let facts = |line| Pin::of(line).map(|pin| (pin.key, pin.value));
        let hashed = "typing-extensions == 4.0 \\\n  --hash=sha256:00  # via x";
        assert_eq!(facts("Typing_Extensions==4.0"), facts(hashed));
        assert_ne!(facts("PATH=a"), facts("path=a"));
        assert_ne!(facts("A=x #1"), facts("A=x #2"));
    }
}
