//! A search under the proof: from the whole file to the rows that experiments convict.

use firstbad_results::{Checks, Role};

use super::findings::Grounds;
use super::fragment::Change;
use super::procedure::{Halt, Procedure, Step};
use super::{Blame, Doubt, Fragment, Options, Stop};
use crate::Verdict;
use crate::proof::{Due, MOST_REPEATS, Ruling, SpareTime};

/// So many suspects are looked for before other ways are tried.
const FEW: usize = 6;

impl Procedure<'_> {
    pub(super) fn prove(&mut self, whole: &Fragment) -> Step<()> {
        let first = self.until_sound(|it| it.first_suspect(whole))?;
        let most = if self.options.all { self.options.max_bad() } else { 1 };
        let enough = if first.ruling.is_some() { most } else { most.max(FEW) };
        if (self.options.all || first.ruling.is_none()) && !self.collect(first.clone(), enough)? {
            self.go_further(&first, whole, most)?;
        }
        self.choose(most)?;
        let first = self.findings.culprits[0].clone();
        self.explain(&first)?;
        self.spend_spare_time(whole)?;
        if let Some((rest, true)) =
            self.findings.rest.as_ref().filter(|_| self.options.rewrites_rest)
            && let written = self.sets.changed(rest, Change::AsWritten)
            && !self.loads(Role::Confirm, &written)?
        {
            return Err(Stop::NotAsWritten(written).into());
        }
        Ok(())
    }

    /// It has a ruling if its own experiments convict it.
    fn first_suspect(&mut self, whole: &Fragment) -> Step<Blame> {
        self.goes_backwards = false;
        self.doubt = (self.options.rows > 0).then_some([1, self.options.rows]);
        let known = self.runs.verdict(whole).filter(|_| self.is_retry);
        let verdict = known.map_or_else(|| self.tries(Role::Premise, whole), Ok)?;
        if verdict == Verdict::Good {
            // Under a pattern, it may be good only because the loader had broken down.
            if self.runs.due(whole) == Due::Repeat {
                self.again(whole)?;
            }
            return Err(Stop::NoBadRow(whole.clone()).into());
        }
        self.wanted = self.runs.failure(whole).cloned();
        let first = self.culprit_of(whole, None)?;
        if verdict == Verdict::Unknown {
            self.findings.suspects.extend(self.last_pass.as_ref().map(|_| first.row));
            return Err(Stop::Undecided(whole.clone()).into());
        }
        self.seek(self.wanted.clone());
        // A sound loader may reject a file without rows.
        let stand_in = self.stand_in.filter(|_| !self.has_rows(&first.before));
        let passed = stand_in.map_or(first.before.clone(), |it| self.with(&first.before, it));
        let ruling = match first.grounds {
            Grounds::Step => None,
            Grounds::Undo => Some(self.rule([&first.rest, whole], true, false)?),
            Grounds::Redo => Some(self.rule([&passed, &first.failing], false, true)?),
        };
        Ok(self.name(Blame { ruling: ruling.filter(|it| it.is_convicted()), ..first }))
    }

    /// The first few suspects may all need later rows. So look from the end, and then for more.
    fn go_further(&mut self, first: &Blame, whole: &Fragment, most: usize) -> Step<()> {
        if !self.goes_backwards {
            let forwards = std::mem::take(&mut self.findings);
            let last = self.last_culprit(&first.before, whole)?.map(|it| self.name(it));
            match last.map_or(Ok(false), |it| self.collect(it, most.max(FEW))) {
                Ok(false) | Err(Halt::Stop(Stop::Suspects(..))) => {}
                ended => return ended.map(drop),
            }
            (self.findings, self.goes_backwards) = (forwards, false);
        }
        let last = self.findings.culprits.last().unwrap_or(first).clone();
        let stands = self.collect(last, most.max(Options::default().max_bad()))?;
        if stands { Ok(()) } else { Err(Stop::Suspects(Vec::new(), Doubt::MayNeedOthers).into()) }
    }

    /// Keeps the first `most` culprits. One alone must fail as the file does, and one that seems
    /// to refer to another may fail only for want of it.
    fn choose(&mut self, most: usize) -> Step<()> {
        self.seek(self.wanted.clone());
        self.findings.culprits.sort_by_key(|it| it.row);
        let (all, needs) = (self.findings.culprits.clone(), self.needs()?);
        if let Some((rest, true)) = self.findings.rest.take_if(|it| it.1)
            && all.len() <= most
        {
            // It may have loaded only with stand-ins.
            let rest = self.sets.of(&self.sets.pieces(&rest));
            let loads = self.options.all && self.passes(&rest)?;
            self.findings.rest = Some((self.known(&rest), loads));
        }
        self.findings.culprits.truncate(most);
        if self.options.all || all.len() == 1 {
            return Ok(());
        }
        let mut ranks = Vec::<(bool, bool, usize)>::new();
        for (place, it) in all.iter().enumerate() {
            let is_open = ranks.last().is_none_or(|(other, needs, _)| *other || *needs);
            if is_open && self.fails(&it.failing)? && !self.has_another_error(it)? {
                let back = self.findings.cleared.as_ref().map(|rest| self.with(rest, it.row));
                let is_exact =
                    back.iter().chain([&it.failing]).any(|it| self.is_part_of_the_error(it));
                ranks.push((!is_exact, needs[place].len() > 1, place));
            }
        }
        let Some(best) = ranks.into_iter().min().map(|it| all[it.2].clone()) else {
            self.findings.culprits.clear();
            return Err(
                Stop::Suspects(all.iter().map(|it| it.row).collect(), Doubt::OtherFailure).into()
            );
        };
        // It was put back after a pass, but the file does not load without it alone.
        let redone =
            |it: Checks| Ruling::of(Checks { undo: None, redo: it.redo.or(it.undo), ..it });
        self.findings.culprits =
            vec![Blame { ruling: best.ruling.map(|it| redone(it.checks())), ..best }];
        Ok(())
    }

    /// Repeats the failures that point to no row, since one by chance does not either.
    fn spend_spare_time(&mut self, whole: &Fragment) -> Step<()> {
        let time = SpareTime { seconds: self.options.spare_seconds, ..SpareTime::default() };
        let all = self.findings.culprits.clone();
        for Blame { row, failing, ruling, grounds, .. } in all.iter().take(FEW) {
            let failing = &self.known(failing);
            // Any row's undo passes if the file is one row too long for the loader.
            let is_undone = all.len() == 1 && *grounds == Grounds::Undo && *row < self.options.rows;
            while ruling.is_some_and(|it| time.allows(&self.runs, it, failing))
                && self.runs.of(failing).count() < MOST_REPEATS
                && !self.points_to(failing, *row)?
            {
                self.again(failing)?;
                self.runs.charge_to_spare_time();
                if is_undone && self.is_replaceable(*row, whole)? {
                    self.findings.culprits.clear();
                    return Err(Stop::Suspects(vec![*row], Doubt::Replaceable).into());
                }
            }
        }
        Ok(())
    }
}
