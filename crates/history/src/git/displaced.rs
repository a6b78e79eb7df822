//! Untracked files that are in a commit's way. They wait outside the checkout until it has gone.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use firstbad_process::remove_tree;
use firstbad_verdict::{IoContext, Result};

use super::listing::Listing;
use super::places;

const ACTION: &str = "move";

/// Where each one waits, by its place in the checkout.
#[derive(Default)]
pub struct Displaced {
    waiting: BTreeMap<PathBuf, PathBuf>,
    moved: usize,
}

impl Displaced {
    /// Moves into `store` all that git would remove to write the `added` files beside the `listed`.
    pub fn make_room(
        &mut self,
        root: &Path,
        listed: &Listing,
        added: &[PathBuf],
        store: &Path,
    ) -> Result<()> {
        for file in added {
            let way = Vec::from_iter(file.ancestors().filter(|it| it.file_name().is_some()));
            let obstacle = way.into_iter().rev().find(|it| !places::is_folder(&root.join(it)));
            let place = obstacle.unwrap_or(file);
            if root.join(place).symlink_metadata().is_ok()
                && !is_taken(listed, place)
                && !self.waiting.contains_key(place)
            {
                self.moved += 1;
                let shelf = store.join(format!("displaced-{}", self.moved));
                fs::rename(root.join(place), &shelf).cannot(ACTION, root.join(place))?;
                self.waiting.insert(place.to_owned(), shelf);
            }
        }
        Ok(())
    }

    /// Puts back each one whose place is none of the `listed`.
    pub fn bring_back(&mut self, root: &Path, listed: &Listing) -> Result<()> {
        for (place, shelf) in std::mem::take(&mut self.waiting) {
            let is_file = |it: &Path| listed.has(it) || listed.links.contains_key(it);
            if is_taken(listed, &place) || place.ancestors().any(is_file) {
                self.waiting.insert(place, shelf);
                continue;
            }
            let target = root.join(&place);
            places::make_way(root, &place).and_then(|()| remove_tree(&target))?;
            fs::rename(&shelf, &target).cannot(ACTION, &shelf)?;
            // What was built from the commit's file is out of date now.
            if target.symlink_metadata().is_ok_and(|it| it.is_file()) {
                let _ = File::open(&target).and_then(|it| it.set_modified(SystemTime::now()));
            }
        }
        Ok(())
    }
}

fn is_taken(listed: &Listing, place: &Path) -> bool {
    listed.has(place) || listed.top.has_folder(place) || listed.links.contains_key(place)
}
