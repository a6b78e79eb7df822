//! `set-bisect`: finds the few changes that, together, make a test fail.

pub mod flags;
mod hunks;
mod items;
mod lines;
mod messages;
mod offers;
mod options;
mod pin_file;
mod pins;
mod result;
mod search;
mod subject;
pub mod terminal;

use std::path::PathBuf;

use firstbad_engine::{Judge, Outcome};
use firstbad_results::SetResult;
use firstbad_verdict::{Events, Result};

use crate::hunks::Patch;
use crate::items::Items;
use crate::lines::Lines;
use crate::messages::SetError;
use crate::pins::Pins;
use crate::search::Search;
pub use options::{ITEMS_MARK, MOST_ITEMS, Options, Source};

/// An error is a refusal, before the first probe. A later one, or a signal, is in the outcome.
pub fn run(options: &Options, events: &Events) -> Result<Outcome<SetResult>> {
    let source = options.source.as_ref().ok_or(SetError::NoItems)?;
    let events = &events.afresh();
    let judge = &Judge::new(&options.judge, &options.probes, events)?;
    let in_files = |items: &dyn Items, files: &[&PathBuf]| {
        let files = files.iter().map(|&file| file.clone()).collect();
        Search::open(options, judge, files, events)?.run(items, None)
    };
    match source {
        Source::Lines { file, last } => in_files(&Lines::read(file, last.as_deref())?, &[file]),
        Source::Pins { old, new } => in_files(&Pins::read(old, new)?, &[old, new]),
        Source::Hunks { git: wanted, revision } => {
            let (mut git, left_out) = hunks::open(wanted, revision.is_none(), judge)?;
            let inputs = [git.inputs(), git.repository.tracked_among(options.outputs())?].concat();
            let search = Search::open(options, judge, inputs, events)?;
            let given = (&*wanted.repository, revision.as_deref());
            let patch =
                Patch::read((&mut git, left_out), given, (options, judge), &search.workspace)?;
            search.run(&patch, Some(&git))
        }
    }
}
