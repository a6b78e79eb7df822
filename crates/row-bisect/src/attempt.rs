//! Single runs, and the search of one table in whichever way its loader reads it.

use std::sync::Arc;

use firstbad_engine::{Engine, Record};
use firstbad_results::Role;
use firstbad_search::failure::quoted;
use firstbad_search::rows::pieces::{Pieces, end_of, pieces_of};
use firstbad_search::rows::{self, Findings, Fragment, Load, Once, Stop};
use firstbad_table::{Dataset, Dispute};
use firstbad_verdict::text::count;
use firstbad_verdict::{Error, Result, RunVerdict};

use crate::loader::Loading;
use crate::pace::Pace;
use crate::runs::Runs;
use crate::scope::{Label, Scope, Trial, Within};
use crate::subject::RowSubject;

/// As many as a loader is taken to drop at the end of a file.
const FOLLOWERS: usize = 4;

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

    fn attempt(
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

    /// Searches a table, and goes by the reading of it that the loader shows to be its own. `beside`
    /// follows the name of each fragment.
    pub fn search(
        &mut self,
        table: Dataset,
        beside: &str,
        wanted: rows::Options,
        whole: Option<usize>,
    ) -> Result<Attempt> {
        let mut first =
            self.attempt(self.subject.scope(table, Label::After(beside.into())), wanted, whole)?;
        let Some(whole) = first.whole else { return Ok(first) };
        let (subject, scope) = (self.subject, first.scope.clone());
        let (table, last) = (&scope.table, first.findings.culprits.last().map(|it| it.row));
        let is_aborted = matches!(first.findings.stop, Some(Stop::Aborted(_)));
        if is_aborted || last.is_none() && !first.is_open() {
            return Ok(first);
        }
        let scope_of = |rival: Dataset| {
            let words =
                format!(" (of {}, read in another way){beside}", count(rival.rows(), "row"));
            subject.scope(rival, Label::After(words))
        };
        let mut rivals = table.rivals();
        rivals.iter().try_for_each(|it| self.spare_the_header(&mut first, it, whole))?;
        if first.is_open() {
            let error = self.record(whole).failure.error_proper();
            let values =
                Vec::from_iter(error.iter().flat_map(|it| quoted(it)).map(|it| it.as_str()));
            // With as many rows, it would feed the loader the same fragments again.
            rivals.retain(|it| it.rows() != table.rows());
            rivals.extend(table.without_header(&values));
            rivals.extend(table.with_footer().filter(|_| !subject.options.says_footer));
        }
        for rival in rivals {
            let mut guess = None;
            let dispute = last
                .filter(|_| !first.is_open())
                .map(|it| table.dispute(&rival, it.min(table.rows())));
            let rival = scope_of(rival);
            if let Some(dispute) = dispute.transpose()? {
                let Some(dispute) = dispute else { continue };
                let wins = self.prefers(&dispute, [&scope, &rival], whole)?;
                let [own, other] = [table.rows(), rival.table.rows()];
                let [rows, not] = if wins { [other, own] } else { [own, other] };
                subject.events.note(format!(
                    "The loader reads it as {}, and not as {not}.",
                    count(rows, "row")
                ));
                if !wins {
                    continue;
                }
                guess = dispute.row.filter(|_| first.findings.culprits.len() == 1);
            }
            let mut other = self.attempt(rival, rows::Options { guess, ..wanted }, Some(whole))?;
            self.spare_the_header(&mut other, table, whole)?;
            if !other.is_open() {
                return Ok(other);
            }
        }
        Ok(first)
    }

    /// Whether the loader reads the file as the rival does. It may drop its last rows, so if neither
    /// reading fails, some more follow the culprit.
    fn prefers(
        &mut self,
        dispute: &Dispute,
        [own, rival]: [&Arc<Scope>; 2],
        whole: usize,
    ) -> Result<bool> {
        let [finer, coarser] = if dispute.is_rival_finer { [rival, own] } else { [own, rival] };
        for more in [0, FOLLOWERS] {
            for (scope, pieces) in [(finer, &dispute.finer), (coarser, &dispute.coarser)] {
                let mut pieces = pieces.clone();
                pieces
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.end = end_of(scope.table.rows()).min(it.end + end_of(more)));
                if self.loads(scope, &pieces, whole)? == Load::Fails {
                    return Ok(Arc::ptr_eq(scope, rival));
                }
            }
        }
        Ok(false)
    }

    /// A file may load without its header only because the loader no longer knows its columns. So
    /// a line that is the header of a `rival` must fail before any of that one's rows.
    fn spare_the_header(
        &mut self,
        attempt: &mut Attempt,
        rival: &Dataset,
        whole: usize,
    ) -> Result<()> {
        let Attempt { scope, findings, .. } = attempt;
        if let Some(row) = findings.culprits.first().map(|it| it.row)
            && scope.table.is_header_of(rival, row)?
            && self.loads(scope, std::slice::from_ref(&(0..end_of(row))), whole)? != Load::Fails
        {
            findings.retract(Stop::NotARow(scope.whole()?.fragment));
        }
        Ok(())
    }
}
