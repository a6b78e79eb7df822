//! A recorded command, made fit for someone else to run.

use std::path::Path;

use firstbad_results::{BisectResult, HistoryInfo, Origin, SetResult, VerifyResult};

/// They name places that a run writes to.
const PLACES: [&str; 4] = ["--out", "--journal", "--logs", "--work-dir"];
/// Their values are free text, which may look like a flag.
const TEXTS: [&str; 4] = ["--setup", "--match", "--metric", "--launcher"];

/// With both ends by their full names, as far as they are known.
pub fn search(result: &BisectResult) -> Vec<String> {
    if !result.pinned_command.is_empty() {
        return result.pinned_command.clone();
    }
    let flags = result.direction().order(["--good", "--bad"]);
    with(&result.origin, &ends(result.history.as_ref(), flags))
}

pub fn check(result: &VerifyResult) -> Vec<String> {
    let mut pins = ends(result.history.as_ref(), ["--good", "--bad"]);
    pins.extend(result.boundary.as_deref().map(|name| ("--boundary", name)));
    with(&result.origin, &pins)
}

pub fn rows(origin: &Origin) -> Vec<String> {
    with(origin, &[])
}

pub fn set(result: &SetResult) -> Vec<String> {
    match result.pinned_command.is_empty() {
        true => with(&result.origin, &[]),
        false => result.pinned_command.clone(),
    }
}

fn ends<'a>(
    history: Option<&'a HistoryInfo>,
    [older, newer]: [&'static str; 2],
) -> Vec<(&'static str, &'a str)> {
    let Some(history) = history else { return Vec::new() };
    let all = history.older.iter().map(|name| (older, name.as_str()));
    all.chain([(newer, history.newer.as_str())]).collect()
}

/// The command without its places, and with `pins` for the values that it gave those flags.
fn with(origin: &Origin, pins: &[(&str, &str)]) -> Vec<String> {
    let Some((program, words)) = origin.command.split_first() else { return Vec::new() };
    let program = Path::new(program).file_name().and_then(|it| it.to_str()).unwrap_or(program);
    // Any other program may take its ends in a form that these flags would clash with.
    let pins = if ["bisect-run", "verify"].contains(&program) { pins } else { &[] };
    let has_both_ends = ["--good", "--bad"].iter().all(|end| pins.iter().any(|it| it.0 == *end));
    let (flags, test) = words.split_at(words.iter().take_while(|word| *word != "--").count());

    let (mut kept, mut flags) = (vec![program.to_owned()], flags.iter().cloned());
    while let Some(word) = flags.next() {
        let (flag, value) = word.split_once('=').map_or((&*word, None), |it| (it.0, Some(it.1)));
        let is_replaced = PLACES.contains(&flag) || pins.iter().any(|pin| pin.0 == flag);
        let is_needless = flag == "--retry-unknown" || (flag == "--look-back" && has_both_ends);
        let has_next = value.is_none() && (is_replaced || TEXTS.contains(&flag));
        let value = has_next.then(|| flags.next()).flatten();
        if !is_replaced && !is_needless {
            kept.extend([word].into_iter().chain(value));
        }
    }
    for (flag, name) in pins {
        match name.starts_with('-') {
            true => kept.push(format!("{flag}={name}")),
            false => kept.extend([flag, name].map(|word| word.to_string())),
        }
    }
    [&kept, test].concat()
}
