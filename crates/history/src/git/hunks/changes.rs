//! The items of a diff: hunks, and the changes that cannot be split.

use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use firstbad_results::{Change, SetCulprit};
use firstbad_search::sets::{Item, Subset};
use firstbad_search::test_code::{is_test_edit, is_test_file};
use firstbad_verdict::Result;
use firstbad_verdict::text::clipped;

use super::super::listing::LINK_MODE;
use super::super::objects::Entry;
use super::patch::{self, Hunk};
use super::store::{Store, Written};

const TEXT_CHARS: usize = 4000;
const WORD_BYTES: usize = 64 << 10;
/// With so few lines between them, git would show two hunks as one.
const NEAR_LINES: usize = 6;

pub struct Changes {
    patch: Vec<u8>,
    files: Vec<File>,
    /// Each item's file and kind. A file's hunks come first, in order, and then its mode.
    items: Vec<(usize, Change)>,
}

struct File {
    sides: [Entry; 2],
    hunks: Vec<Hunk>,
    items: Range<usize>,
    /// Of both sides, if some of its hunks can be applied without the others, or may be tests.
    contents: Option<[Vec<u8>; 2]>,
}

impl File {
    fn is_rust(&self) -> bool {
        !self.items.is_empty() && self.sides[1].path.extension().is_some_and(|it| it == "rs")
    }

    /// For each hunk, whether it only touches the tests inside a file of code.
    fn test_edits(&self) -> Vec<bool> {
        let Some([_, new]) = self.contents.as_ref().filter(|_| self.is_rust()) else {
            return Vec::new();
        };
        let new = String::from_utf8_lossy(new);
        let starts =
            Vec::from_iter([0].into_iter().chain(new.match_indices('\n').map(|it| it.0 + 1)));
        let start = |line: usize| starts.get(line).copied().unwrap_or(new.len());
        let is_test = |Hunk { lines: [out, put], .. }: &Hunk| {
            let (above, added) = new[..start(put.end)].split_at(start(put.start));
            // A test that takes the place of other lines may have taken code away.
            is_test_edit(above, if out.is_empty() { added } else { "" })
        };
        self.hunks.iter().map(is_test).collect()
    }

    fn kinds(&self) -> Vec<Change> {
        let [old, new] = &self.sides;
        let whole = match () {
            () if !old.exists() => Change::Added,
            () if !new.exists() => Change::Deleted,
            () if old.path != new.path => Change::Renamed,
            () if old.mode == LINK_MODE && new.mode == LINK_MODE => Change::Submodule,
            () if !old.is_plain() || !new.is_plain() => Change::Replaced,
            () => {
                let is_binary = old.id != new.id && self.hunks.is_empty();
                let hunks = self.hunks.iter().map(|_| Change::Hunk);
                let mode = (old.mode != new.mode).then_some(Change::Mode);
                return hunks.chain(is_binary.then_some(Change::Replaced)).chain(mode).collect();
            }
        };
        vec![whole]
    }
}

impl Changes {
    pub(super) fn read(
        store: &Store,
        tree: &str,
        is_wanted: &dyn Fn(&Path) -> bool,
    ) -> Result<Self> {
        let patch = store.diff(&patch::FORMAT, tree)?;
        let by_ids = patch::hunks_by_ids(&patch);
        let (mut files, mut items) = (Vec::new(), Vec::new());
        for sides in store.objects.edits([&store.base, tree], true)? {
            if sides.iter().all(|side| is_wanted(&side.path)) {
                let ids = format!("{}..{}", sides[0].id, sides[1].id);
                let hunks = by_ids.get(ids.as_bytes()).cloned().unwrap_or_default();
                let mut file = File { sides, hunks, items: items.len()..0, contents: None };
                items.extend(file.kinds().into_iter().map(|kind| (files.len(), kind)));
                file.items.end = items.len();
                files.push(file);
            }
        }
        let is_split = |file: &File| file.items.len() > 1 && file.hunks.len() > 1;
        let may_hold_tests =
            |file: &File| file.is_rust() && items[file.items.start].1 == Change::Hunk;
        let split =
            Vec::from_iter(files.iter_mut().filter(|it| is_split(it) || may_hold_tests(it)));
        let ids = Vec::from_iter(split.iter().flat_map(|file| &file.sides).map(|side| &*side.id));
        let mut blobs = store.objects.blobs(&ids)?.into_iter();
        for file in split {
            file.contents = blobs.next().zip(blobs.next()).map(Into::into);
        }
        Ok(Self { patch, files, items })
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }

    /// Its file, and those of that file's hunks that it stands for.
    fn parts(&self, item: usize) -> (&File, &[Hunk]) {
        let (file, kind) = (&self.files[self.items[item].0], self.items[item].1);
        match kind {
            Change::Hunk => (file, &file.hunks[item - file.items.start..][..1]),
            Change::Mode => (file, &[]),
            _ => (file, &file.hunks),
        }
    }

    fn text(&self, hunks: &[Hunk]) -> &[u8] {
        let ends = hunks.first().zip(hunks.last());
        let text =
            ends.map_or(&[][..], |(first, last)| &self.patch[first.bytes.start..last.bytes.end]);
        &text[..text.len().min(WORD_BYTES)]
    }

    fn name(&self, item: usize) -> String {
        let (file, hunks) = self.parts(item);
        let path = file.sides[1].path.display();
        match (self.items[item].1, hunks) {
            // Lines that are only taken out go by the line before them.
            (Change::Hunk, [Hunk { lines: [_, new], .. }]) => {
                format!("{path}:{}", (new.start + usize::from(!new.is_empty())).max(1))
            }
            _ => path.to_string(),
        }
    }

    pub fn culprit(&self, item: usize) -> SetCulprit {
        let ((file, hunks), change) = (self.parts(item), self.items[item].1);
        let [old, new] = &file.sides;
        let was = (old.path != new.path).then(|| old.path.display().to_string());
        let text = match change {
            Change::Mode => format!("old mode {}\nnew mode {}\n", old.mode, new.mode),
            _ => clipped(&String::from_utf8_lossy(self.text(hunks)), TEXT_CHARS),
        };
        SetCulprit { name: self.name(item), text, change, was, ..SetCulprit::default() }
    }

    /// Those that only bring tests or their data. The command names the files at the places `named`.
    pub fn tests(&self, named: &[PathBuf]) -> Subset {
        let is_test = |Entry { path, .. }: &Entry| {
            is_test_file(&path.to_string_lossy(), named.contains(path))
        };
        let tests = self.files.iter().flat_map(|file| {
            let (is_whole, edits) = (file.sides.iter().all(is_test), file.test_edits());
            file.items
                .clone()
                .filter(move |at| is_whole || edits.get(at - file.items.start) == Some(&true))
        });
        Subset::none_of(self.count()).with(tests)
    }

    /// What a search may know of each.
    pub fn items(&self) -> Vec<Item> {
        let item = |at: usize| {
            let ((file, hunks), is_hunk) = (self.parts(at), self.items[at].1 == Change::Hunk);
            let mut paths =
                Vec::from_iter(file.sides.iter().rev().map(|it| it.path.display().to_string()));
            paths.dedup();
            let text = String::from_utf8_lossy(self.text(hunks));
            let (heading, lines) = text.split_once('\n').unwrap_or_default();
            let (mut surroundings, mut text) = (heading.to_owned(), lines.to_owned());
            // An error may name a file that is missing, or should be.
            let named = if is_hunk { &mut surroundings } else { &mut text };
            paths.iter().for_each(|path| named.extend([" ", path]));
            let is_near = |it: &Hunk| hunks[0].lines[0].start - it.lines[0].end <= NEAR_LINES;
            let follows_closely =
                is_hunk && file.hunks[..at - file.items.start].last().is_some_and(is_near);
            Item { paths, follows_closely, text, surroundings }
        };
        (0..self.count()).map(item).collect()
    }

    pub(super) fn add_to(&self, add: &mut impl FnMut(&[u8])) {
        for file in &self.files {
            for Entry { path, mode, id } in &file.sides {
                add(&[path.as_os_str().as_bytes(), mode.as_bytes(), id.as_bytes()].concat());
            }
            // Another git may cut the same change into other hunks.
            let ends = file.hunks.iter().flat_map(|it| &it.lines).flat_map(|it| [it.start, it.end]);
            add(&Vec::from_iter(ends.flat_map(|end| (end as u64).to_le_bytes())));
        }
    }

    /// The files that `subset` takes away, and those that it writes.
    pub(super) fn applied(&self, subset: &Subset) -> (Vec<&Entry>, Vec<Written>) {
        let (mut gone, mut written) = (Vec::new(), Vec::new());
        for file in &self.files {
            let ([old, new], items) = (&file.sides, file.items.clone());
            let taken = Vec::from_iter(items.clone().filter(|&item| subset.has(item)));
            if taken.len() == items.len() {
                gone.extend((!new.exists() || old.path != new.path).then_some(old));
                written.extend(new.exists().then(|| (new.clone(), None)));
            } else if !taken.is_empty() {
                let (modes, edits): (Vec<_>, Vec<_>) =
                    taken.into_iter().partition(|&item| self.items[item].1 == Change::Mode);
                let mode = if modes.is_empty() { &old.mode } else { &new.mode }.clone();
                let id = if edits.is_empty() { &old.id } else { &new.id }.clone();
                let hunks =
                    edits.iter().filter_map(|&item: &usize| file.hunks.get(item - items.start));
                let contents = file.contents.as_ref().map(|sides| patch::apply(sides, hunks));
                written.push((Entry { path: new.path.clone(), mode, id }, contents));
            }
        }
        (gone, written)
    }
}
