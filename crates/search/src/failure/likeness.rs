//! Whether two runs failed in the same way.
//!
//! To take one failure for two costs probes, and to take two for one blames the innocent. So all
//! that a run complains of must be in the other, word for word.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::abridge::has_lost_its_start;
use super::statement::{Echoes, Statement, Weight, statements};
use crate::prior::Words;
use crate::test_code::{ran_no_test, tally};

/// What the C library, SQLite and Node say of a full disk, in some letter case.
pub const OUT_OF_SPACE: [&str; 3] =
    ["No space left on device", "Disk quota exceeded", "database or disk is full"];
/// Of so few lines, each counts, whether it sounds like a complaint or not.
const FEW_LINES: usize = 3;

/// How a command ended, as far as that tells one failure from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Exited(i32),
    /// One bug may crash with any of several signals.
    Crashed,
    TimedOut,
    /// It was killed, or did not run.
    #[default]
    Other,
}

/// How a command ended and what it said about why, apart from times, counts, addresses, line numbers
/// and scratch paths.
#[derive(Clone, Debug, Default)]
pub struct Failure {
    ending: Ending,
    pub(super) output: String,
    pub(super) statements: Vec<Statement>,
    is_cut: bool,
    is_out_of_space: bool,
    pub ran_no_test: bool,
    pub(crate) tally: usize,
}

/// How one failure compares with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// They say the same thing, or end alike in silence.
    Same,
    /// They end alike, and say different things.
    OtherWords,
    /// Neither says anything, and they end differently.
    OtherEnding,
    /// They differ in both.
    Other,
}

/// What runs that passed have said. None of it is about a failure.
#[derive(Clone, Debug, Default)]
pub struct Passes {
    lines: HashSet<String>,
    patterns: HashSet<String>,
    tell_of_space: bool,
}

impl Passes {
    pub fn add(&mut self, pass: &Failure) {
        self.tell_of_space |= pass.is_out_of_space;
        self.lines.extend(pass.statements.iter().map(|statement| statement.words.clone()));
        self.patterns.extend(pass.statements.iter().flat_map(Statement::pattern));
    }
}

impl Failure {
    /// Reads what a run printed. `name` is the probe's own, which its output may repeat.
    pub fn read(ending: Ending, output: &str, name: &str) -> Self {
        let (is_cut, lower_case) = (has_lost_its_start(output), output.to_lowercase());
        Self {
            ending,
            output: output.to_owned(),
            statements: statements(whole_lines(output), name, None),
            is_cut,
            ran_no_test: ran_no_test(&lower_case),
            tally: tally(&lower_case),
            is_out_of_space: OUT_OF_SPACE.iter().any(|it| lower_case.contains(&it.to_lowercase())),
        }
    }

    /// For output that a result has stored.
    pub fn of_output(output: &str) -> Self {
        Self::read(Ending::Other, output, "")
    }

    /// The same, with the items that the test may have been given set apart from its words.
    pub(crate) fn apart_from(&self, echoes: &Echoes) -> Self {
        Self { statements: statements(whole_lines(&self.output), "", Some(echoes)), ..self.clone() }
    }

    pub fn words(&self) -> Words {
        Words::of(self.output.as_bytes())
    }

    /// How this compares with the failure that is `sought`. That may say more, as when a later
    /// build fails a second test too.
    pub fn likeness(&self, sought: &Self, passes: &Passes) -> Likeness {
        let ends_alike = self.ending == sought.ending;
        let (said, wanted) = (self.news(passes), sought.news(passes));
        let gist = gist(&said);
        let is_shared = |own: &Statement| wanted.iter().any(|it| it.says(own));
        // Long output has lost its start, which may have held up to half of that.
        let lost = gist.iter().take_while(|own| sought.is_cut && !is_shared(own)).count();
        let is_enough = 2 * lost < gist.len() && gist[lost..].iter().all(|own| is_shared(own));
        let is_silent = said.is_empty() && wanted.is_empty();
        match (ends_alike, is_enough) {
            (_, true) => Likeness::Same,
            // What a command had printed when its time ran out is not about why.
            (true, _) if is_silent || self.ending == Ending::TimedOut => Likeness::Same,
            (true, _) => Likeness::OtherWords,
            (false, _) if is_silent => Likeness::OtherEnding,
            (false, _) => Likeness::Other,
        }
    }

    /// Whether it gives the same values as `sought`, wherever it says the same.
    pub(crate) fn has_the_values_of(&self, sought: &Self, passes: &Passes) -> bool {
        let wanted = sought.news(passes);
        gist(&self.news(passes)).into_iter().filter(|it| it.weight != Weight::Stock).all(|own| {
            let mut alike = wanted.iter().filter(|it| it.says(own)).peekable();
            alike.peek().is_none() || alike.any(|it| it.values() == own.values())
        })
    }

    /// Whether no comparison could tell it from `other`.
    pub fn reads_as(&self, other: &Self) -> bool {
        let alike =
            |(a, b): (&Statement, &Statement)| a.words == b.words && a.values() == b.values();
        self.statements.len() == other.statements.len()
            && self.statements.iter().zip(&other.statements).all(alike)
    }

    /// What no pass has said. Headings and tallies count only where there is nothing else.
    fn news(&self, passes: &Passes) -> Vec<&Statement> {
        let news = self.statements.iter().filter(|it| !passes.lines.contains(&it.words));
        let (stock, mut own): (Vec<_>, Vec<_>) = news.partition(|it| it.weight == Weight::Stock);
        // Beside a complaint, what a pass said of another file is only progress.
        if own.iter().any(|it| it.weight == Weight::Complaint) && !passes.patterns.is_empty() {
            own.retain(|it| it.pattern().is_none_or(|it| !passes.patterns.contains(&it)));
        }
        if own.is_empty() { stock } else { own }
    }

    /// The line that best tells it from `other`.
    pub fn line_beside(&self, other: &Self, passes: &Passes) -> Option<&str> {
        let rank = |own: &&Statement| {
            let is_own = !other.statements.iter().any(|it| it.says(own));
            let has_own_values = !other.statements.iter().any(|it| it.line == own.line);
            let tells = own.weight != Weight::Stock;
            (tells && is_own, tells && has_own_values, own.weight, own.line.contains(": "))
        };
        // A compiler's first complaint says most, and of other lines the last.
        let news = self.news(passes);
        let best = news.iter().copied().max_by_key(rank)?;
        let first = news.into_iter().find(|it| rank(it) == rank(&best));
        Some(&first.filter(|it| it.weight == Weight::Complaint).unwrap_or(best).line)
    }

    /// Whether it says that something went wrong, as no pass does.
    pub fn complains(&self, passes: &Passes) -> bool {
        self.news(passes).iter().any(|it| it.weight == Weight::Complaint)
    }

    /// Whether it tells of a full disk, as no pass does.
    pub fn is_out_of_space(&self, passes: &Passes) -> bool {
        self.is_out_of_space && !passes.tell_of_space
    }

    /// Only its complaints about `name`, if it has any.
    pub(crate) fn about(&self, name: &str) -> Option<Self> {
        let mut about = self.clone();
        about.statements.retain(|it| it.weight == Weight::Complaint && it.mentions(name));
        (!about.statements.is_empty()).then_some(about)
    }

    /// Whether it complains of an item that the test was given.
    pub(crate) fn names_items(&self) -> bool {
        self.statements.iter().any(|it| !it.named.is_empty())
    }

    /// The lines that say most of why it failed, and that `other` lacks.
    pub(crate) fn lines_beyond(&self, other: &Self, passes: &Passes) -> Vec<&str> {
        let mut news = self.news(passes);
        news.retain(|own| !other.statements.iter().any(|it| it.says(own)));
        let gravest = news.iter().map(|it| it.weight).max();
        news.into_iter().filter(|it| Some(it.weight) == gravest).map(|it| &*it.line).collect()
    }
}

/// Without a first line that may have been cut.
fn whole_lines(output: &str) -> &str {
    let parts = output.trim_end().split_once('\n').filter(|_| has_lost_its_start(output));
    parts.map_or(output, |(_, rest)| rest)
}

/// Those of the lines that count for how it failed.
fn gist<'s>(said: &[&'s Statement]) -> Vec<&'s Statement> {
    let complaints =
        Vec::from_iter(said.iter().copied().filter(|it| it.weight == Weight::Complaint));
    if said.len() <= FEW_LINES || complaints.is_empty() { said.to_vec() } else { complaints }
}
