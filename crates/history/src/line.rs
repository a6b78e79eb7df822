//! Histories without merges: a directory's entries, or a list's lines.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use firstbad_verdict::text::inline;
use firstbad_verdict::{Events, IoContext, Result};

use crate::error::{HistoryError, HistoryWarning};
use crate::options::{MOST_BUILDS, Options};
use crate::{List, order, times};

pub fn entries(directory: &Path, events: &Events) -> Result<Vec<String>> {
    let (mut folders, mut files, mut dangling) = (Vec::new(), Vec::new(), Vec::new());
    for (seen, entry) in fs::read_dir(directory).cannot("read the history", directory)?.enumerate()
    {
        let entry = entry.cannot("read the history", directory)?;
        if seen == MOST_BUILDS {
            return Err(HistoryError::TooManyBuilds(directory.into()).into());
        } else if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            match fs::metadata(entry.path()) {
                Ok(found) if found.is_dir() => folders.push(entry.file_name()),
                Ok(_) => files.push(entry.file_name()),
                // Still a build, if an unknown one: left out, it would put the blame on the next.
                Err(_) => dangling.push(entry.file_name()),
            }
        }
    }
    let builds = if folders.is_empty() { files } else { folders }.into_iter().chain(dangling);
    let names: Result<Vec<String>, _> = builds.map(|name| name.into_string()).collect();
    let mut names = names.map_err(|name| HistoryError::NameNotUtf8(directory.join(name)))?;
    if names.len() < 2 {
        return Err(HistoryError::TooFewEntries(directory.into(), names.len()).into());
    }
    order::sort(&mut names);
    let Some(guess) = order::doubt(&names) else { return Ok(names) };
    match times::sorted(directory, &names, &guess) {
        Ok(names) => {
            events.warn(HistoryWarning::OrderedByTime(directory.into(), guess));
            Ok(names)
        }
        Err(why) => Err(HistoryError::NoOrder(directory.into(), guess, why.into()).into()),
    }
}

/// The lines of `file`, or of stdin.
pub fn lines(file: Option<&Path>, events: &Events) -> Result<Vec<String>> {
    let list = List::read(file)?;
    let too_many = || HistoryError::TooManyBuilds(list.shown.clone()).into();
    let names = list.distinct(list.lines(), MOST_BUILDS, too_many)?;
    if names.len() < 2 {
        return Err(HistoryError::TooFewLines(list.shown, names.len()).into());
    } else if order::are_versions_newest_first(&names) {
        events.warn(HistoryWarning::NewestFirst(list.shown));
    }
    Ok(names)
}

pub fn find(names: &[String], flag: &str, typed: &str) -> Result<usize> {
    let place = |name: &str| names.iter().position(|known| known == name);
    // A shell completes a directory's name with a slash.
    place(typed).or_else(|| place(typed.trim_end_matches('/'))).ok_or_else(|| {
        let (first, last) = (names[0].clone(), names[names.len() - 1].clone());
        HistoryError::NoSuchBuild { flag: flag.into(), typed: typed.into(), first, last }.into()
    })
}

pub fn between_ends(names: Vec<String>, options: &Options) -> Result<Vec<String>> {
    let [older_flag, newer_flag] = options.end_flags();
    let end = |flag, typed: Option<&String>| typed.map(|it| find(&names, flag, it)).transpose();
    let older = end(older_flag, options.older.last())?.unwrap_or(0);
    let newer = end(newer_flag, options.newer.as_ref())?.unwrap_or(names.len() - 1);
    if newer <= older {
        let [older, newer] = [older, newer].map(|end| inline(&names[end]));
        return Err(HistoryError::OutOfOrder { direction: options.direction, older, newer }.into());
    }
    Ok(names.into_iter().take(newer + 1).skip(older).collect())
}

/// Masks the credentials in `names`, and gives those names as they were. Two may differ in nothing
/// else, so each gets its number.
pub fn mask(names: &mut [String], events: &Events) -> HashMap<usize, String> {
    let masked = |(build, name): (usize, &mut String)| {
        let shown = Some(events.clean(&name)).filter(|shown| shown != name)?;
        Some((build, std::mem::replace(name, format!("{shown} #{}", build + 1))))
    };
    names.iter_mut().enumerate().filter_map(masked).collect()
}
