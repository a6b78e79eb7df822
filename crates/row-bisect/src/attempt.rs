//! Single runs, and the search of one table in one reading.

use std::sync::Arc;

use firstbad_engine::{Engine, Record};
use firstbad_results::Role;
use firstbad_search::rows::pieces::{Pieces, pieces_of};
use firstbad_search::rows::{self, Findings, Fragment, Load, Once, Stop};
use firstbad_table::Dataset;
use firstbad_verdict::{Error, Result, RunVerdict};

use crate::loader::Loading;
use crate::pace::Pace;
use crate::runs::Runs;
use crate::scope::{Label, Scope, Trial, Within};
use crate::subject::RowSubject;

/// All the runs of one command. A run goes by its place among them.
pub struct Inquiry<'a> {
    pub subject: &'a RowSubject<'a>,
    pub engine: Engine<'a, RowSubject<'a>>,
}

/// The search of one table.
pub struct Attempt {
    pub scope: Arc<Scope>,
    pub wanted: rows::Options,
    pub findings: Findings,
    /// The run of its whole, if there was one.
    pub whole: Option<usize>,
}

impl Attempt {
    /// Whether it has named nobody, for a reason that another table or reading may not have.
    pub fn is_open(&self) -> bool {
        self.findings.culprits.is_empty()
            && matches!(
                self.findings.stop,
                Some(Stop::NotARow(_) | Stop::NotARowOfPart { .. } | Stop::Suspects(..))
            )
    }
}

impl<'a> Inquiry<'a> {
    pub fn runs<'r>(&'r self, scope: &'r Arc<Scope>) -> Runs<'r, 'a> {
        Runs { subject: self.subject, scope, ledger: &self.engine.ledger }
    }

    pub fn record(&self, place: usize) -> &Record<Trial> {
        &self.engine.ledger.records[place]
    }

    pub fn run(&mut self, trial: &Trial) -> Result<usize> {
        let rows = Some([1, trial.scope.table.rows()]).filter(|it| it[1] > 0);
        let mut once = Once { probe: trial.probe(), verdict: None, doubt: [rows; 2] };
        self.engine.run(&mut Within(&trial.scope, &mut once))?;
        self.engine.ledger.records.iter().rposition(|it| it.probe == *trial).ok_or(Error::Cancelled)
    }

    /// How a run ended, beside that of the `whole`.
    pub fn load(&self, run: usize, whole: usize) -> Load {
        let [run, whole] = [run, whole].map(|it| self.record(it));
        let is_alike = || run.failure.is_of_the_kind(&whole.failure, &self.engine.ledger.passes());
        match run.verdict {
            RunVerdict::Good if run.judged.is_pass() => Load::Passes,
            RunVerdict::Bad if self.subject.has_pattern() || is_alike() => Load::Fails,
            RunVerdict::Good | RunVerdict::Bad => Load::FailsOtherwise,
            _ => Load::Unknown,
        }
    }

    pub fn loads(&mut self, scope: &Arc<Scope>, pieces: &[Pieces], whole: usize) -> Result<Load> {
        self.check(scope, scope.sets.of(pieces), whole)
    }

    /// Runs a fragment, and says how that ended beside the run of the `whole`.
    pub fn check(&mut self, scope: &Arc<Scope>, fragment: Fragment, whole: usize) -> Result<Load> {
        let run = self.run(&scope.trial(Role::Premise, fragment))?;
        Ok(self.load(run, whole))
    }

    /// Makes a run that had the same bytes that of this scope's whole.
    pub fn adopt(&mut self, scope: &Arc<Scope>, run: Option<usize>) -> Result<()> {
        run.map_or(Ok(()), |it| {
            scope.whole().map(|whole| self.engine.ledger.records[it].probe = whole)
        })
    }

    pub fn attempt(
        &mut self,
        scope: Arc<Scope>,
        mut wanted: rows::Options,
        whole: Option<usize>,
    ) -> Result<Attempt> {
        let (subject, table) = (self.subject, &scope.table);
        (wanted.rows, wanted.first_after_blank) = (table.rows(), table.about.first_after_blank);
        wanted.has_frame |= table.about.title_lines.is_none();
        wanted.is_malformed = table.about.flaw.is_some();
        wanted.rewrites_rest = table.about.is_rewritten && subject.options.clean.is_some();
        wanted.fields &= !wanted.is_malformed;
        wanted.windows |= subject.options.windows_above.is_some_and(|most| table.size() > most);

        let whole = whole.filter(|_| wanted.prove);
        self.adopt(&scope, whole)?;
        let (pace, next) =
            (Pace::new(subject, &scope.sets, wanted.windows), self.engine.ledger.records.len());
        let mut loading = Loading { subject, scope: &scope, engine: &mut self.engine, pace, whole };
        let findings = rows::search(&mut loading, &scope.sets, wanted);
        findings.withdrawn.iter().for_each(|ticks| self.engine.ledger.withdraw(ticks));
        let own = Some(next).filter(|it| wanted.prove && *it < self.engine.ledger.records.len());
        Ok(Attempt { whole: whole.or(own), scope, wanted, findings })
    }

    /// Ends the search of a table at once if two of its rows each fail alone, as the `whole` does.
    pub fn rule_out(
        &mut self,
        table: &Dataset,
        beside: &str,
        wanted: rows::Options,
        whole: usize,
    ) -> Result<Option<Attempt>> {
        let (scope, rows) =
            (self.subject.scope(table.clone(), Label::After(beside.into())), table.rows());
        for row in [rows / 3 + 1, 2 * rows / 3 + 1] {
            if rows < 2 || self.loads(&scope, &[pieces_of(row)], whole)? != Load::Fails {
                return Ok(None);
            }
        }
        let findings =
            Findings { stop: Some(Stop::NotARow(scope.whole()?.fragment)), ..Findings::default() };
        Ok(Some(Attempt { scope, wanted, findings, whole: Some(whole) }))
    }
}
