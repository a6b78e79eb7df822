//! A row that fails in a prefix may only need a later one. Once the rest loads, that shows: put
//! back into the rest, such a row loads too.

use std::collections::HashSet;

use super::findings::Grounds;
use super::fragment::{Change, Fragment};
use super::procedure::{Procedure, Step};
use super::rivals::REACH;
use super::{Blame, Doubt, Stop};
use crate::proof::{Evidence, State};

/// Putting rows back may feed the loader so many times the file. Past that, a sample will do.
const ALLOWANCE: usize = 100;
const SAMPLE: usize = 20;

impl Procedure<'_> {
    /// Goes on after `last` to `most` suspects, and puts them back. Says whether they stand.
    pub(super) fn collect(&mut self, mut last: Blame, most: usize) -> Step<bool> {
        let mut needs_others = false;
        self.most = most;
        let (loaded, is_rest) = loop {
            if !last.is_irremovable {
                self.find_the_rest(last)?;
            }
            let (rest, is_rest) = self.findings.rest.clone().unwrap_or_default();
            let Some(loaded) = is_rest.then(|| rest.clone()).or(self.findings.cleared.clone())
            else {
                return Ok(self.findings.culprits.iter().all(|it| it.ruling.is_some()));
            };
            let (loaded, cleared) = self.until_sound(|it| it.put_back(loaded.clone()))?;
            let rest = cleared.iter().fold(rest, |it, row| self.with(&it, *row));
            self.findings.culprits.retain(|it| !cleared.contains(&it.row));
            self.findings.cleared = Some(loaded.clone());
            self.findings.rest.iter_mut().for_each(|it| it.0 = rest.clone());
            needs_others |= !cleared.is_empty();
            last = match self.findings.culprits.last() {
                None => {
                    return self.again(&rest).and(Err(Stop::Suspects(
                        Vec::from_iter(cleared),
                        Doubt::MayNeedOthers,
                    )
                    .into()));
                }
                Some(_) if is_rest || cleared.is_empty() => break (loaded, is_rest),
                Some(latest) => Blame { rest, ..latest.clone() },
            };
        };
        if !is_rest && (needs_others || !self.needs_no_later_row()?) {
            return Ok(false);
        }
        self.spare_the_dependants(&loaded)?;
        self.until_sound(|it| it.convict_all(&loaded, is_rest, needs_others)).and(Ok(true))
    }

    /// Those to put back, by their places: all, or the first of each kind and a sample.
    fn sample(&self) -> Step<Vec<usize>> {
        let (all, mut kinds, mut places) = (&self.findings.culprits, HashSet::new(), Vec::new());
        let stride = if all.len() > ALLOWANCE { all.len() / SAMPLE } else { 1 };
        for (place, it) in all.iter().enumerate() {
            let kind = self.loader.kind(&it.failing, &[it.row])?;
            let is_due = kinds.insert(kind) && kinds.len() <= ALLOWANCE || place % stride == 0;
            places.extend(is_due.then_some(place));
        }
        Ok(places)
    }

    /// `loaded` with the suspects at these `places`.
    fn back_in(&self, loaded: &Fragment, places: &[usize]) -> Fragment {
        let pieces = places.iter().map(|it| self.findings.culprits[*it].pieces());
        pieces.fold(loaded.clone(), |to, it| self.sets.changed(&to, Change::Back(it)))
    }

    /// Gives `loaded` with all the suspects that load there, and their rows.
    fn put_back(&mut self, mut loaded: Fragment) -> Step<(Fragment, HashSet<usize>)> {
        let (mut places, mut cleared) = (self.sample()?, HashSet::new());
        let (all, needs) = (self.findings.culprits.clone(), self.needs()?);
        loop {
            let known = cleared.len();
            for &place in places.iter().rev() {
                // Rows that need each other load only together.
                let run = Some(run_around(&all, place)).filter(|it| it[0] == place);
                for group in [vec![place], needs[place].clone()].into_iter().chain(run) {
                    let with = self.back_in(&loaded, &group);
                    if !cleared.contains(&all[place].row) && self.passes(&with)? {
                        cleared.extend(group.iter().map(|it| all[*it].row));
                        loaded = with;
                    }
                }
            }
            // A prefix that cuts a group in two makes suspects of its rows, and of the next ones.
            let mut misses = 0;
            for start in places {
                let length = all[start..].iter().zip(all[start].row..).take(REACH);
                let length =
                    length.take_while(|it| it.0.row == it.1 && !cleared.contains(&it.1)).count();
                for end in (start + 2..=start + length).filter(|_| misses <= REACH) {
                    let with = self.back_in(&loaded, &Vec::from_iter(start..end));
                    if self.passes(&with)? {
                        cleared.extend(all[start..end].iter().map(|it| it.row));
                        loaded = with;
                        break;
                    }
                }
                misses =
                    if length < 2 || cleared.contains(&all[start].row) { 0 } else { misses + 1 };
            }
            if cleared.len() == known {
                return Ok((self.known(&loaded), cleared));
            }
            places = Vec::from_iter(0..all.len());
        }
    }

    /// For each suspect: its own place, and those of the others whose first cell it holds, as a
    /// reference does. Then those of the suspects that they refer to, and so on.
    pub(super) fn needs(&self) -> Step<Vec<Vec<usize>>> {
        let all = &self.findings.culprits;
        let few = all.iter().filter(|_| all.len() <= ALLOWANCE);
        let values = few.map(|it| self.loader.values(it.row)).collect::<Result<Vec<_>, _>>()?;
        let refers = |from: usize, to: usize| {
            let key = values[to].first().filter(|it| !it.is_empty());
            values[from].iter().skip(1).any(|it| Some(it) == key)
        };
        let closure = |place| {
            let (mut group, mut done) = (vec![place], 0);
            while let Some(&from) = group.get(done) {
                let more = (0..values.len()).filter(|to| !group.contains(to) && refers(from, *to));
                (group, done) = ([group.clone(), more.collect()].concat(), done + 1);
            }
            group
        };
        Ok((0..all.len()).map(closure).collect())
    }

    /// With too many suspects to put back: whether the first has the file's own error, or fails for
    /// cells that are no other row's key.
    fn needs_no_later_row(&mut self) -> Step<bool> {
        let first = self.findings.culprits[0].clone();
        if first.ruling.is_some() || self.has_the_files_error(&first)? {
            return Ok(true);
        } else if self.goes_backwards {
            return Ok(false);
        }
        self.findings.cells = self.cells_at_fault(&first)?;
        let mut columns = self.findings.cells.iter().flat_map(|it| &it.columns);
        let is_own =
            |all, it: &usize| Ok(all && !self.loader.is_in_another_column(first.row, *it)?);
        columns.try_fold(self.findings.cells.is_some(), is_own)
    }

    /// A suspect that refers to another is sound if it loads once that one has a sound row's cells.
    fn spare_the_dependants(&mut self, loaded: &Fragment) -> Step<()> {
        let (needs, mut spared) = (self.needs()?, Vec::new());
        for parent in 0..needs.len() {
            let children = Vec::from_iter(needs.iter().filter(|it| it[1..].contains(&parent)));
            let donor = self.rows_of(loaded).next().filter(|_| !children.is_empty());
            let (row, with) = (self.findings.culprits[parent].row, self.back_in(loaded, &[parent]));
            if let Some(donor) = donor.filter(|_| !spared.contains(&row))
                && let Some(mended) = self.mended(row, donor, &with)?
            {
                for group in children {
                    let is_sound = self.passes(&self.back_in(&mended, group))?;
                    spared.extend(is_sound.then(|| self.findings.culprits[group[0]].row));
                }
            }
        }
        let dependants = self.findings.culprits.extract_if(.., |it| spared.contains(&it.row));
        self.findings.dependants = dependants.filter(|_| self.options.all).collect();
        Ok(())
    }

    /// Each suspect has failed when it was put back into `loaded`.
    fn convict_all(&mut self, loaded: &Fragment, is_rest: bool, needs_others: bool) -> Step<()> {
        let (all, mut worst) = (self.findings.culprits.clone(), None);
        let is_open = |it: &Blame| needs_others || it.ruling.is_none();
        self.sought = None;
        for place in self.sample()?.into_iter().filter(|it| is_open(&all[*it])) {
            let with = self.back_in(loaded, &[place]);
            if let Some(doubt) = self.doubt_about(&all, place, [loaded, &with], needs_others)? {
                return Err(Stop::Suspects(Vec::new(), doubt).into());
            }
            let ruling = self.rule([loaded, &with], is_rest, false)?;
            worst = worst.filter(|_| ruling.is_convicted()).or(Some(ruling));
        }
        self.findings.culprits.iter_mut().filter(|it| is_open(it)).for_each(|it| it.ruling = worst);
        Ok(())
    }

    /// Why the suspect at `place` may be sound, although `loaded` fails `with` it.
    fn doubt_about(
        &mut self,
        all: &[Blame],
        place: usize,
        [loaded, with]: [&Fragment; 2],
        needs_others: bool,
    ) -> Step<Option<Doubt>> {
        let (blame, run) = (&all[place], run_around(all, place));
        let others = self.neighbours(blame.row, loaded);
        if others.first() < Some(&blame.row) && run.iter().any(|it| all[*it].is_from_here_on) {
            return Ok(None);
        }
        // Suspects side by side may be one group, unless a row beside them comes and goes alone.
        if let (true, Some(&next), Some(&other)) =
            (run.get(1) == Some(&place), others.first(), others.last())
            && !(next > blame.row && self.passes(&self.with(&blame.before, next))?)
            && !self.passes(&self.without(loaded, other))?
        {
            return Ok(Some(Doubt::Group));
        }
        // The rest may have begun to load only because it is shorter.
        let (is_first, is_step) = (run[0] == place, blame.grounds == Grounds::Step);
        let stands = blame.grounds == Grounds::Undo
            || run == [0] && self.state(&self.alone(blame)) == Some(State::New);
        let is_due = needs_others || is_first && run.len() != 2 && !stands;
        let is_pointed_to = self.points_to(with, blame.row)?;
        Ok((is_due && !is_pointed_to && self.is_replaceable(blame.row, with)?
            || is_first && is_step && self.passes(&blame.before)? && !self.is_no_limit(blame)?)
        .then_some(Doubt::Replaceable))
    }
}

/// The places of the suspects that lie side by side with the one at `place`.
fn run_around(all: &[Blame], place: usize) -> Vec<usize> {
    let is_apart = |at: &usize| all[*at].row.abs_diff(all[at - 1].row) != 1;
    let first = (1..=place).rev().find(is_apart).unwrap_or(0);
    Vec::from_iter(first..(place + 1..all.len()).find(is_apart).unwrap_or(all.len()))
}
