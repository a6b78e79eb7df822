//! The lines of a list as items: tests, flags, plug-ins, files.

use std::path::{Path, PathBuf};

use firstbad_engine::Identity;
use firstbad_history::List;
use firstbad_results::{SetCulprit, SetSource};
use firstbad_search::prior::Words;
use firstbad_search::sets::{Guide, Subset};
use firstbad_verdict::Result;
use firstbad_verdict::text::inline;

use crate::items::{Given, Items, PART, as_file, file_named, too_many};
use crate::messages::ListFlaw;
use crate::options::MOST_ITEMS;

pub struct Lines {
    file: PathBuf,
    lines: Vec<String>,
    last: Option<String>,
}

impl Lines {
    pub fn read(file: &Path, last: Option<&str>) -> Result<Self> {
        let (list, last) = (List::read(file_named(file))?, last.map(str::trim));
        if let Some(last) = last.filter(|last| list.lines().all(|(line, _)| line != *last)) {
            let like = list.lines().find(|(line, _)| line.contains(last) || last.contains(line));
            let advice = like.map_or("give one of its lines, whole".to_owned(), |(line, _)| {
                format!("did you mean `{}`?", inline(line))
            });
            return Err(list.refusal(ListFlaw::NoLast { last: inline(last), advice }));
        }
        let before = list.lines().take_while(|(line, _)| Some(*line) != last);
        let lines =
            list.distinct(before, MOST_ITEMS, || too_many(list.shown.display(), "items"))?;
        match (lines.is_empty(), last) {
            (true, None) => Err(list.refusal(ListFlaw::Empty)),
            (true, Some(_)) => Err(list.refusal(ListFlaw::LastIsFirst)),
            _ => Ok(Self { file: file.into(), lines, last: last.map(str::to_owned) }),
        }
    }

    fn of(&self, subset: &Subset) -> Vec<&str> {
        subset
            .items()
            .filter_map(|item| self.lines.get(item).or(self.last.as_ref()))
            .map(String::as_str)
            .collect()
    }
}

impl Items for Lines {
    fn source(&self) -> SetSource {
        let (newer, last) = (Some(self.file.display().to_string()), self.last.clone());
        SetSource { newer, last, ..SetSource::default() }
    }

    fn count(&self) -> usize {
        self.lines.len() + usize::from(self.last.is_some())
    }

    fn fixed(&self) -> Subset {
        Subset::none_of(self.count()).with(self.lines.len()..self.count())
    }

    fn guide(&self, _test_words: Words) -> Guide {
        Guide::of_lines(&self.lines, self.last.as_deref())
    }

    fn culprit(&self, item: usize) -> SetCulprit {
        let name = self.lines[item].clone();
        SetCulprit { text: name.clone(), name, ..SetCulprit::default() }
    }

    fn add_to(&self, identity: &mut Identity) {
        self.lines.iter().for_each(|line| identity.add(PART, line));
        self.last.iter().for_each(|last| identity.add("--last", last));
    }

    fn contents(&self, subset: &Subset, _work: &Path) -> Result<Vec<u8>> {
        Ok(String::from_iter(self.of(subset).into_iter().flat_map(|line| [line, "\n"])).into())
    }

    fn lay(&self, subset: &Subset, work: &Path) -> Result<Given> {
        as_file(&self.file, &self.contents(subset, work)?, work)
    }

    fn settings(&self) -> Vec<String> {
        self.lines.clone()
    }

    fn sources(&self, _subset: &Subset) -> Vec<PathBuf> {
        vec![self.file.clone()]
    }

    fn arguments(&self, subset: &Subset) -> Option<Vec<&str>> {
        Some(self.of(subset))
    }
}
