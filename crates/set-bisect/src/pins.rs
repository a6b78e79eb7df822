//! The names whose lines differ in two files, as items.

use std::path::{Path, PathBuf};

use firstbad_engine::Identity;
use firstbad_history::List;
use firstbad_packages::{HASH, without_hashes};
use firstbad_results::{Change, SetCulprit, SetKind, SetSource};
use firstbad_search::prior::Words;
use firstbad_search::sets::{Guide, Item, Subset};
use firstbad_verdict::Result;
use firstbad_verdict::text::{clipped, inline};

use crate::items::{Given, Items, PART, as_file, file_named, too_many};
use crate::messages::{SetError, SetWarning};
use crate::options::MOST_ITEMS;
use crate::pin_file::{Entry, PinFile};

const TEXT_CHARS: usize = 1000;

pub struct Pins {
    paths: [PathBuf; 2],
    files: [PinFile; 2],
    /// The lines of a mixed file, each by its places in the old file and in the new.
    lines: Vec<[Option<usize>; 2]>,
    /// Those of them that differ.
    items: Vec<usize>,
}

impl Pins {
    pub fn read(old: &Path, new: &Path) -> Result<Self> {
        let read = |path| PinFile::of(&List::read(file_named(path))?);
        let (paths, mut files) = ([old.into(), new.into()], [read(old)?, read(new)?]);
        PinFile::pair(&mut files);
        let mut pins = Self { paths, lines: merged(&files), files, items: Vec::new() };
        let differs = |line: &usize| {
            let [old, new] = pins.sides(*line).map(|side| Some(&side?.pin.as_ref()?.value));
            old != new
        };
        pins.items = (0..pins.lines.len()).filter(differs).collect();
        let both = format!("{} and {}", old.display(), new.display());
        match pins.items.len() {
            0 => Err(SetError::SamePins(both).into()),
            count if count > MOST_ITEMS => {
                Err(too_many(format!("the change between {both}"), "names"))
            }
            _ => Ok(pins),
        }
    }

    fn sides(&self, line: usize) -> [Option<&Entry>; 2] {
        [0, 1].map(|side| self.lines[line][side].map(|place| &self.files[side].entries[place]))
    }
}

/// The old file's lines, with each name that it lacks after the name that it follows in the new.
fn merged([old, new]: &[PinFile; 2]) -> Vec<[Option<usize>; 2]> {
    let mut lines = Vec::from_iter((0..old.entries.len()).map(|at| (Some(at), [Some(at), None])));
    let mut before = None;
    for (at, entry) in new.entries.iter().enumerate() {
        match entry.pin.as_ref().map(|pin| old.places.get(&pin.key)) {
            Some(Some(&place)) => (before, lines[place].1[1]) = (Some(place), Some(at)),
            Some(None) => lines.push((before, [None, Some(at)])),
            None => {}
        }
    }
    lines.sort_by_key(|(before, _)| *before);
    lines.into_iter().map(|(_, places)| places).collect()
}

impl Items for Pins {
    fn source(&self) -> SetSource {
        let [older, newer] = self.paths.each_ref().map(|it| Some(it.display().to_string()));
        SetSource { kind: SetKind::Pins, older, newer, ..SetSource::default() }
    }

    fn count(&self) -> usize {
        self.items.len()
    }

    fn guide(&self, test_words: Words) -> Guide {
        let names = (0..self.count()).map(|at| self.culprit(at).name);
        // As an error may spell it.
        let texts =
            names.clone().map(|name| format!("{name} {}", name.to_lowercase().replace('-', "_")));
        let items = texts.map(|text| Item { text, ..Item::default() }).collect();
        Guide::of_items(items, test_words).echoed(names)
    }

    fn culprit(&self, item: usize) -> SetCulprit {
        let ([old, new], mut culprit) = (self.sides(self.items[item]), SetCulprit::default());
        let text = |entry: &Entry| clipped(entry.text.trim(), TEXT_CHARS);
        let pin = new.or(old).and_then(|entry| entry.pin.as_ref());
        culprit.name = pin.map(|pin| pin.name.clone()).unwrap_or_default();
        (culprit.text, culprit.was) = (new.or(old).map(text).unwrap_or_default(), old.map(text));
        culprit.change = match (old, new) {
            (None, _) => Change::Added,
            (_, None) => Change::Deleted,
            _ => Change::Replaced,
        };
        culprit
    }

    fn add_to(&self, identity: &mut Identity) {
        for file in &self.files {
            identity.add(PART, file.entries.len().to_string());
            file.entries.iter().for_each(|entry| identity.add(PART, &entry.text));
        }
    }

    fn contents(&self, subset: &Subset, _work: &Path) -> Result<Vec<u8>> {
        let mut chosen = subset.items().map(|item| self.items[item]).peekable();
        let entry = |line: usize| self.sides(line)[usize::from(chosen.next_if_eq(&line).is_some())];
        let entries = Vec::from_iter((0..self.lines.len()).filter_map(entry));
        // Once one line has a hash, pip wants one on every line.
        let is_pinned =
            |it: &&&Entry| it.pin.as_ref().is_some_and(|pin| pin.value.starts_with("=="));
        let has_hashes = entries.iter().filter(is_pinned).all(|it| it.text.contains(HASH));
        let text = |it: &&Entry| {
            let loses_hashes = !has_hashes && is_pinned(&it) && it.text.contains(HASH);
            if loses_hashes { without_hashes(&it.text) } else { &it.text }.to_owned()
                + "
"
        };
        Ok(String::from_iter(entries.iter().map(text)).into())
    }

    fn settings(&self) -> Vec<String> {
        self.files.iter().flat_map(|file| &file.entries).map(|entry| entry.text.clone()).collect()
    }

    fn sources(&self, _subset: &Subset) -> Vec<PathBuf> {
        self.paths.to_vec()
    }

    fn what_is_lost(&self) -> Option<SetWarning> {
        let is_in_order = self.lines.iter().filter_map(|[_, new]| *new).is_sorted();
        let [old, new] = self.paths.each_ref().map(|path| inline(&path.to_string_lossy()));
        (!is_in_order).then_some(SetWarning::OtherOrder { old, new })
    }

    fn lay(&self, subset: &Subset, work: &Path) -> Result<Given> {
        as_file(&self.paths[1], &self.contents(subset, work)?, work)
    }
}
