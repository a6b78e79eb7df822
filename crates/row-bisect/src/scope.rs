//! What fragments are cut from: one table, read in one way, with what stands beside it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use firstbad_results::Role;
use firstbad_search::rows::pieces::end_of;
use firstbad_search::rows::{Contents, Fragment, Probe, Sets, Swap};
use firstbad_search::{Observation, Search};
use firstbad_table::{Dataset, Mix, Pair};
use firstbad_verdict::Result;
use firstbad_verdict::text::count;

pub struct Scope {
    /// What its probes' keys start with.
    pub key: String,
    pub table: Dataset,
    pub sets: Sets,
    pub label: Label,
    /// What is loaded in the table's place.
    pub mix: Option<(Arc<Pair>, Mix)>,
}

#[derive(Clone, Debug)]
pub enum Label {
    /// This follows the words for a fragment's rows.
    After(String),
    /// Only its whole is loaded, and is called this.
    Whole(String),
}

/// One run of the loader.
#[derive(Clone)]
pub struct Trial {
    pub scope: Arc<Scope>,
    pub role: Role,
    pub fragment: Fragment,
}

impl Trial {
    pub fn probe(&self) -> Probe {
        Probe { role: self.role, fragment: self.fragment.clone() }
    }
}

impl PartialEq for Trial {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scope, &other.scope) && self.probe() == other.probe()
    }
}

impl Scope {
    pub fn whole(self: &Arc<Self>) -> Result<Trial> {
        let rows = self.table.rows();
        let end = end_of(rows) + usize::from(self.table.has_blank_before(rows + 1)?);
        Ok(self.trial(Role::Premise, Fragment::only(0..end)))
    }

    pub fn trial(self: &Arc<Self>, role: Role, fragment: Fragment) -> Trial {
        Trial { scope: Arc::clone(self), role, fragment }
    }

    pub fn rows(&self, contents: &Contents) -> usize {
        self.mix.as_ref().map_or(contents.rows(), |(pair, mix)| pair.rows(mix))
    }

    /// Gives its size, before compression.
    pub fn write(&self, contents: &Contents, to: &Path) -> Result<u64> {
        match &self.mix {
            Some((pair, mix)) => pair.write(mix, to),
            None => self.table.write_fragment(contents, to),
        }
    }

    pub fn words(&self, fragment: &Fragment) -> String {
        match &self.label {
            Label::Whole(words) => words.clone(),
            Label::After(words) => self.rows_in_words(fragment) + words,
        }
    }

    fn rows_in_words(&self, fragment: &Fragment) -> String {
        let mut words = firstbad_words::rows::fragment(&self.sets.pieces(fragment), |row| {
            self.table.has_blank_before(row).unwrap_or(false)
        });
        let Contents { stand_ins, swap, is_as_written, .. } = self.sets.contents(fragment);
        match &stand_ins[..] {
            [] if is_as_written => words += ", as --clean writes them",
            [] => {}
            [one, other] if other.rows.contains(&one.donor) => {
                words += &format!(", with rows {} and {} exchanged", other.donor, one.donor);
            }
            [one] => words += &format!(", filled up with copies of row {}", one.donor),
            _ => words += ", filled up with copies",
        }
        let Some(Swap { row, donor, columns, .. }) = swap else { return words };
        format!("{words}, with {} of row {donor} in row {row}", count(columns.len(), "cell"))
    }
}

/// A search of rows, whose probes are cut from this scope.
pub struct Within<'a>(pub &'a Arc<Scope>, pub &'a mut dyn Search<Probe = Probe>);

impl Search for Within<'_> {
    type Probe = Trial;

    fn next(&mut self, running: &[Trial], free: usize) -> Vec<Trial> {
        let running = Vec::from_iter(running.iter().map(Trial::probe));
        let probes = self.1.next(&running, free).into_iter();
        probes.map(|it| self.0.trial(it.role, it.fragment)).collect()
    }

    fn record(&mut self, trial: &Trial, observation: Observation) {
        self.1.record(&trial.probe(), observation);
    }

    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        self.1.take_withdrawn()
    }

    fn matters(&self, trial: &Trial) -> bool {
        Arc::ptr_eq(self.0, &trial.scope) && self.1.matters(&trial.probe())
    }

    fn left(&self) -> usize {
        self.1.left()
    }

    fn span(&self) -> Option<[usize; 2]> {
        self.1.span()
    }

    fn probes_to_go(&self) -> usize {
        self.1.probes_to_go()
    }
}
