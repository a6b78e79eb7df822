//! Histories without merges: a directory's entries, or a list's lines.

use std::fs;
use std::path::Path;

use firstbad_verdict::text::{count, inline};
use firstbad_verdict::{Error, Events, IoContext, Result};

use crate::options::{MOST_BUILDS, Options, too_many_builds};
use crate::{List, order};

pub fn entries(directory: &Path, events: &Events) -> Result<Vec<String>> {
    let (mut folders, mut files, mut dangling) = (Vec::new(), Vec::new(), Vec::new());
    for (seen, entry) in fs::read_dir(directory).cannot("read the history", directory)?.enumerate()
    {
        let entry = entry.cannot("read the history", directory)?;
        if seen == MOST_BUILDS {
            return Err(too_many_builds(directory.display()));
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
    let mut names = names.map_err(|name| {
        Error::Input(format!("the name {} is not UTF-8; rename it", directory.join(name).display()))
    })?;
    require_two(&names, directory, "each build is a subdirectory or, if there is none, a file")?;
    order::sort(&mut names);
    if let Some(why) = order::doubt(&names) {
        events.warn(format!(
            "the builds in {} may be out of order, since {}; give the order with --list",
            directory.display(),
            inline(&why)
        ));
    }
    Ok(names)
}

/// The lines of `file`, or of stdin.
pub fn lines(file: Option<&Path>, events: &Events) -> Result<Vec<String>> {
    let list = List::read(file)?;
    let shown = &list.shown;
    let names = list.distinct(list.lines(), MOST_BUILDS, || too_many_builds(shown.display()))?;
    require_two(&names, shown, "put each build on a line of its own")?;
    if order::are_versions_newest_first(&names) {
        events.warn(format!(
            "the list {} has its versions newest first, but the first line counts as the oldest \
             build; turn it round, as `tac` does",
            shown.display()
        ));
    }
    Ok(names)
}

fn require_two(names: &[String], source: &Path, hint: &str) -> Result<()> {
    if names.len() >= 2 {
        return Ok(());
    }
    Err(Error::Input(format!(
        "{} holds {}, and a history needs at least two; {hint}",
        source.display(),
        count(names.len(), "build")
    )))
}

pub fn find(names: &[String], flag: &str, typed: &str) -> Result<usize> {
    let place = |name: &str| names.iter().position(|known| known == name);
    // A shell completes a directory's name with a slash.
    place(typed).or_else(|| place(typed.trim_end_matches('/'))).ok_or_else(|| {
        Error::Input(format!(
            "{flag} {} is not a build of this history, which runs from {} to {}; give its name alone",
            inline(typed),
            inline(&names[0]),
            inline(&names[names.len() - 1])
        ))
    })
}

pub fn between_ends(names: Vec<String>, options: &Options) -> Result<Vec<String>> {
    let [older_flag, newer_flag] = options.end_flags();
    let end = |flag, typed: Option<&String>| typed.map(|it| find(&names, flag, it)).transpose();
    let older = end(older_flag, options.older.last())?.unwrap_or(0);
    let newer = end(newer_flag, options.newer.as_ref())?.unwrap_or(names.len() - 1);
    if newer <= older {
        return Err(options.out_of_order(&inline(&names[older]), &inline(&names[newer])));
    }
    Ok(names.into_iter().take(newer + 1).skip(older).collect())
}
