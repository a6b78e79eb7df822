//! The order of a folder's builds by their times, where their names leave it open.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

use firstbad_verdict::text::inline;

use crate::order::Guess;

/// Builds that are closer in time may just have been copied or unpacked in that order.
const LEAST_GAP: Duration = Duration::from_secs(60);
/// The same where the times follow the alphabet, as those of a slow download do.
const LEAST_GAP_BY_ALPHABET: Duration = Duration::from_secs(3600);

/// Why the times are no evidence of the order.
#[derive(Debug, thiserror::Error)]
pub enum Unsettled {
    #[error("the time of {} cannot be read", inline(.0))]
    Unreadable(String),
    #[error("the times of {} and {} are as close as a copy would leave them", inline(.0), inline(.1))]
    Close(String, String),
    #[error("{} was changed after {}, which seems to be the later build", inline(.0), inline(.1))]
    Touched(String, String),
}

struct Dated<'a> {
    name: &'a String,
    changed: SystemTime,
    /// Earlier than that if something has written into the build since.
    made: SystemTime,
}

/// Puts `names` in the order of their times. They come sorted, which is a `guess`.
pub fn sorted(directory: &Path, names: &[String], guess: &Guess) -> Result<Vec<String>, Unsettled> {
    let dated = |name| {
        let path = directory.join(name);
        let found = path.metadata().or_else(|_| path.symlink_metadata()).ok()?;
        let changed = found.modified().ok()?;
        Some(Dated { name, changed, made: found.created().map_or(changed, |it| it.min(changed)) })
    };
    let builds = names.iter().map(|name| dated(name).ok_or(Unsettled::Unreadable(name.clone())));
    let mut builds: Vec<Dated> = builds.collect::<Result<_, _>>()?;
    builds.sort_by_key(|build| build.changed);

    let by_alphabet = builds.is_sorted_by_key(|build| build.name)
        || builds.is_sorted_by_key(|build| build.name.to_lowercase());
    let least = if by_alphabet { LEAST_GAP_BY_ALPHABET } else { LEAST_GAP };
    for (earlier, later) in builds.iter().zip(&builds[1..]) {
        if later.changed.duration_since(earlier.changed).unwrap_or_default() < least {
            return Err(Unsettled::Close(earlier.name.clone(), later.name.clone()));
        } else if later.made < earlier.made {
            return Err(Unsettled::Touched(later.name.clone(), earlier.name.clone()));
        }
    }
    let places: HashMap<_, _> = builds.iter().map(|build| build.name).zip(0..).collect();
    match names.windows(2).find(|it| places[&it[0]] > places[&it[1]] && guess.spares(it)) {
        Some(pair) => Err(Unsettled::Touched(pair[0].clone(), pair[1].clone())),
        None => Ok(builds.iter().map(|build| build.name.clone()).collect()),
    }
}
