//! Histories without merges: a directory's entries, or a list's lines.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use firstbad_cli::text::{count, inline};
use firstbad_cli::{Error, Events, IoContext, Result};

use crate::options::{MOST_BUILDS, Options, too_many_builds};
use crate::order;

const MOST_LIST_BYTES: u64 = 256 << 20;
const LONGEST_NAME: usize = 4096;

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
    let shown = file.unwrap_or(Path::new("stdin"));
    let refuse = |why: String| Error::Input(format!("the list {} {why}", shown.display()));
    let source: Box<dyn Read> = match file {
        Some(file) => Box::new(File::open(file).cannot("read the list", shown)?),
        None => Box::new(io::stdin()),
    };
    let mut bytes = Vec::new();
    source.take(MOST_LIST_BYTES + 1).read_to_end(&mut bytes).cannot("read the list", shown)?;
    if bytes.len() as u64 > MOST_LIST_BYTES {
        return Err(refuse(format!("is larger than {} MiB, the limit", MOST_LIST_BYTES >> 20)));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(refuse("is not UTF-8 text; save it as that".to_owned()));
    }

    let mut names = Vec::new();
    let mut lines_by_name = HashMap::new();
    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    for (name, line) in lines.zip(1..).filter(|(name, _)| !name.is_empty()) {
        if names.len() == MOST_BUILDS {
            return Err(too_many_builds(shown.display()));
        } else if name.len() > LONGEST_NAME {
            return Err(refuse(format!(
                "has over {LONGEST_NAME} bytes, the limit, on line {line}"
            )));
        } else if let Some(first) = lines_by_name.insert(name, line) {
            let name = inline(name);
            return Err(refuse(format!(
                "names `{name}` twice, on lines {first} and {line}; keep one"
            )));
        }
        names.push(name.to_owned());
    }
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
