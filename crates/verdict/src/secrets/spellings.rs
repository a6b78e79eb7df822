//! Where a text holds a credential, by how that is spelled. A NUL parts the words of a command.
//!
//! People read what is left, so a sentence such as "invalid token: expired" must stay whole.

use std::path::Path;

use super::names::{Kind, kind_of};

const PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- xoxa- xapp- sk- sk_live_ \
    sk_test_ rk_live_ whsec_ AKIA ASIA AIza ya29. npm_ pypi- hf_ hvs. dop_v1_ SG. eyJ";
const NO_VALUES: &str = "null none nil undefined true false yes no str";
const SHORTEST_TOKEN: usize = 16;
/// Programs, each with a flag whose name does not say that it takes a password.
const FLAGS: [(&str, &str); 9] = [
    ("curl", "-u"),
    ("curl", "--user"),
    ("curl", "--proxy-user"),
    ("mysql", "-p"),
    ("mariadb", "-p"),
    ("mongosh", "-p"),
    ("sshpass", "-p"),
    ("redis-cli", "-a"),
    ("sqlcmd", "-P"),
];
/// How far we look for what makes something a credential, so that time grows with the text alone.
const REACH: usize = 4096;
const LINE: &str = "\n\r\0";
const WORD: &str = "\n\r\0\t '\"`";

/// The credentials in `text`, as slices of it. In code, a name says nothing about what follows it.
pub fn credentials(text: &str, is_code: bool) -> Vec<&str> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let (mut found, mut at, mut program) = (Vec::new(), 0, "");
    while let Some(start) = text[at..].find(is_in_name).map(|gap| at + gap) {
        let (before, rest) = text.split_at(start);
        let (word, after) = rest.split_at(rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()));
        let ends_command = text[at..start].contains(['\n', ';', '|', '&']);
        let own = FLAGS.iter().map(|it| it.0).find(|program| word.starts_with(program));
        program = own.unwrap_or(if ends_command { "" } else { program });
        let named = || of_program(program, rest).or_else(|| after_name(before, word, after));
        let value = evident(word, after).or_else(|| (!is_code).then(named)?);
        at = value.map_or(start + word.len(), |value| offset_in(text, value) + value.len());
        // After `sshpass -p` and its value comes another program, with a `-p` of its own.
        program = if program == "sshpass" && word.starts_with("-p") { "" } else { program };
        // As after `--credentials`, it may only name the file that has them.
        found.extend(value.filter(|it| !(it.contains(['.', '/']) && Path::new(it).is_file())));
    }
    found
}

pub fn offset_in(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

/// One that might be in any sentence or name.
pub fn is_plain(value: &str) -> bool {
    let is_word = value
        .chars()
        .skip(1)
        .chain(value.chars().take(1).flat_map(char::to_lowercase))
        .all(|c| c.is_lowercase() || c == '_');
    value.len() < SHORTEST_TOKEN && (is_word || value.chars().all(|c| c.is_ascii_digit()))
}

/// False for a variable, a placeholder, a switch, a version and the current directory.
pub fn may_be_secret(name: &str, value: &str) -> bool {
    let is_version =
        value.contains('.') && value.chars().all(|c| c.is_ascii_digit() || "^~.".contains(c));
    let is_none = is_version
        || name == "PWD" && value.starts_with('/')
        || ["$", "{", "[", "%s"].iter().any(|start| value.starts_with(start) && is_a_blank(value))
        || NO_VALUES.split(' ').any(|it| it.eq_ignore_ascii_case(until(value, "),")));
    value.contains(char::is_alphanumeric) && !is_none
}

/// As `$TOKEN`, `{}` and `["a"]` are, and `$3cret` is not.
fn is_a_blank(value: &str) -> bool {
    let name = value.trim_start_matches('$');
    name.starts_with(['{', '[', '(', '%'])
        || is_plain(name)
        || !name.contains(char::is_lowercase) && !name.starts_with(char::is_numeric)
}

fn until<'t>(text: &'t str, ends: &str) -> &'t str {
    text.split(|c| ends.contains(c)).next().unwrap_or_default()
}

fn near(text: &str) -> &str {
    text.char_indices().nth(REACH).map_or(text, |(end, _)| &text[..end])
}

/// What is a credential by its looks: a token, a private key, or a part of a URL.
fn evident<'t>(word: &'t str, after: &'t str) -> Option<&'t str> {
    let is_random = |rest: &str| {
        let has_long_run = rest.split(['_', '-', '.']).any(|run| run.len() >= SHORTEST_TOKEN);
        has_long_run || rest.len() >= SHORTEST_TOKEN && rest.contains(char::is_uppercase)
    };
    if word.len() > SHORTEST_TOKEN
        && PREFIXES.split(' ').filter_map(|it| word.strip_prefix(it)).any(is_random)
    {
        return Some(word.trim_end_matches('.'));
    } else if word.ends_with("-----BEGIN") {
        let (label, _) =
            until(near(after), LINE).split_once("-----").filter(|it| it.0.contains("PRIVATE"))?;
        return after[label.len() + "-----".len()..]
            .split("-----END")
            .next()
            .map(|key| until(key, "\0").trim());
    }
    let address = until(near(after.strip_prefix(':')?), WORD);
    let Some(address) = address.strip_prefix("//").or(address.strip_prefix(r"\/\/")) else {
        // Go's drivers for MySQL take no scheme, and Oracle's has `thin:user/password@`.
        let oracle = || address.split_once('/').filter(|_| word == "thin")?.1.split_once('@');
        return address
            .split_once("@tcp(")
            .or_else(oracle)
            .map(|it| it.0)
            .filter(|it| !it.is_empty());
    };
    let (user, rest) = address.split_at(address.find([':', '@', '/'])?);
    match rest.strip_prefix(':') {
        // A password may hold `/` and `@`, and a path after a port may hold `@` too.
        Some(rest) if rest.split_once('/').is_none_or(|(port, _)| port.parse::<u16>().is_err()) => {
            let host = rest.find('@')?;
            let password = &rest[..host + until(&rest[host..], "?,").rfind('@')?];
            Some(password).filter(|it| !user.starts_with('[') && may_be_secret("", it))
        }
        _ => Some(user)
            .filter(|it| rest.starts_with('@') && word.ends_with("https") && may_be_secret("", it)),
    }
}

fn of_program<'t>(program: &str, text: &'t str) -> Option<&'t str> {
    let mut flags = FLAGS.iter().filter(|it| it.0 == program);
    let (flag, rest) = flags.find_map(|(_, flag)| Some((flag, text.strip_prefix(flag)?)))?;
    let value = match rest.strip_prefix([' ', '\0', '=']) {
        // After MySQL's bare `-p` comes the database.
        Some(_) if ["mysql", "mariadb"].contains(&program) => None,
        Some(value) => value_in(value, WORD),
        None => value_in(rest, WORD).filter(|_| flag.len() == 2),
    }?;
    let value = if program == "curl" { value.split_once(':')?.1 } else { value };
    Some(value).filter(|value| may_be_secret("", value))
}

/// What is in the quotes that start `text`, as in `"…"`, `\"…\"`, `b'…'` or `Some("…")`.
fn in_quotes(text: &str) -> Option<&str> {
    let (lead, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_alphabetic() && !"(\\".contains(c))?);
    let is_opening = ["", "b", "r", "u", "\\"].contains(&lead) || lead.ends_with('(');
    let quote = rest.chars().next().filter(|&it| is_opening && "\"'".contains(it))?;
    let (inside, mut is_escaped) = (&rest[1..], false);
    let closes = |c: char| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        is_escaped = c == '\\' && !was_escaped;
        LINE.contains(c) || c == quote && was_escaped == (lead == "\\")
    };
    let value = &inside[..inside.find(closes).unwrap_or(inside.len())];
    // As after `input("Password: `, the quote may be one that closes.
    Some(if value.starts_with([')', ',']) { &value[..0] } else { value.trim_end_matches('\\') })
}

fn value_in<'t>(text: &'t str, ends: &str) -> Option<&'t str> {
    in_quotes(text).or(Some(until(text, ends).trim_end_matches([',', ';', ')', ']', '}', ' '])))
}

fn after_name<'t>(before: &str, name: &str, after: &'t str) -> Option<&'t str> {
    if name.eq_ignore_ascii_case("bearer") {
        return value_in(after.strip_prefix(' ')?, WORD)
            .filter(|it| !is_plain(it) && may_be_secret("", it));
    }
    let rest = after.trim_start_matches(['\\', '"', '\'', ']']);
    let (is_quoted, rest) = (rest.len() < after.len(), rest.trim_start_matches([' ', '\t']));
    let sign = ["==", "::", "=>", ":=", "=", ":", ">", "\0", ","]
        .into_iter()
        .find(|it| rest.starts_with(it));
    let (sign, is_flag) = (sign.unwrap_or_default(), name.starts_with('-'));
    let rest = rest[sign.len()..].trim_start_matches([' ', '\t']);
    let in_query = before.ends_with(['?', '&']) && sign == "=";
    let signs = || {
        in_query && ["key", "sig", "signature"].iter().any(|it| name.to_lowercase().ends_with(it))
    };
    let has_value = !sign.is_empty() || is_flag || rest.starts_with(['\'', '"']);
    let kind =
        has_value.then(|| kind_of(name, sign == "=").or(signs().then_some(Kind::Token)))??;
    let value = match sign {
        "=" if in_query => value_in(rest, &format!("{WORD}&#")),
        "=" if before.ends_with(';') && rest.starts_with('{') => value_in(&rest[1..], "}\n\0"),
        "=" if before.ends_with(';') => value_in(rest, &format!("{LINE};'\"")),
        // With spaces around its sign, it may be a line of code that a stack shows.
        "=" | "=>" | ":=" => value_in(rest, WORD)
            .filter(|it| !(after.starts_with(' ') && rest.starts_with(it) && it.contains('('))),
        "," if is_quoted && is_flag => in_quotes(rest).filter(|it| !it.starts_with('-')),
        "," if is_quoted => in_quotes(rest.strip_prefix(r#""value":"#)?.trim_start()),
        ":" if ["|", "|-", ">", ">-"].contains(&until(rest, LINE)) => {
            Some(until(rest.split_once('\n')?.1.trim_start(), LINE))
        }
        ":" => after_colon(before, (name, kind), rest, is_quoted),
        ">" if before.ends_with('<') => {
            value_in(rest, "<\n").filter(|it| rest[it.len()..].starts_with("</"))
        }
        "\0" if is_flag && !rest.starts_with('-') => Some(until(rest, "\0")),
        "" if is_flag && !rest.starts_with('-') && after.starts_with(' ') => value_in(rest, WORD),
        "" if kind == Kind::Password && !is_quoted => in_quotes(rest),
        _ => None,
    }?;
    let scheme = value
        .split_once(' ')
        .filter(|it| kind == Kind::Header && it.0.chars().all(char::is_alphabetic));
    // As in `test_lex[token=minus]`, `images/secret:nightly` and `PASS=12 FAIL=3`.
    let is_a_label = before.ends_with(['[', '/']) && is_plain(value) && !is_quoted && !is_flag
        || kind == Kind::Token && value.len() < 4 && value.parse::<u16>().is_ok();
    Some(scheme.map_or(value, |(_, value)| value))
        .filter(|it| !is_a_label && may_be_secret(name, it))
}

/// In JSON, YAML or a header, or else in a sentence.
fn after_colon<'t>(
    before: &str,
    (name, kind): (&str, Kind),
    rest: &'t str,
    is_quoted: bool,
) -> Option<&'t str> {
    let lead = before.trim_end_matches([' ', '\t', '-', '>', '<', '*', '#']).chars().next_back();
    // `InvalidToken: …` is an exception, and `test_token: …` a test.
    let is_class = name.starts_with(char::is_uppercase)
        && !name.contains(['-', '_'])
        && name[1..].contains(char::is_uppercase)
        && name.contains(char::is_lowercase);
    let is_key =
        !is_class && !name.starts_with("test") && lead.is_none_or(|it| "\n\r\0{,'\"".contains(it));
    let word = value_in(rest, WORD)?;
    if in_quotes(rest).is_some() || is_quoted {
        return Some(word);
    } else if kind == Kind::Header || kind == Kind::Password && is_key {
        let end = lead
            .filter(|it| "{,'\"".contains(*it))
            .map(|it| if "{,".contains(it) { ',' } else { it });
        return value_in(rest, &String::from_iter(LINE.chars().chain(end)));
    }
    let is_last = !rest[word.len()..].starts_with(' ');
    let is_prose = is_plain(word) && !(is_last && (is_key || kind == Kind::Password));
    Some(word).filter(|_| !is_prose && !name.starts_with("test"))
}
