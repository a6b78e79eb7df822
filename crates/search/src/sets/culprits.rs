//! A failing set of which no item is spare, as a [`Claim`].

use firstbad_results::{Check, Checks};

use super::effects::{Effect, Effects};
use super::{Options, Subset};
use crate::Verdict;
use crate::proof::{Claim, Due, Evidence, Ruling, Runs, State};

/// Items that only run together are blamed as one. If that is all of them, and more than this, the
/// search has told nothing apart, and they stay suspects.
const MOST_INSEPARABLE: usize = 3;

impl Evidence for Effects<'_> {
    type Probe = Subset;

    fn runs(&self) -> &Runs<Subset> {
        &self.runs
    }

    fn state(&self, subset: &Subset) -> Option<State> {
        Some(match (self.of(subset)?, self.verdict(subset)) {
            (Effect::Fails, _) => State::New,
            (_, Some(Verdict::Good)) => State::Old,
            (_, Some(Verdict::Bad)) => State::Other,
            _ => State::Unknown,
        })
    }
}

pub struct Culprits<'a> {
    pub effects: &'a Effects<'a>,
    /// With what is no item.
    pub failing: &'a Subset,
}

impl Culprits<'_> {
    pub fn items(&self) -> impl Iterator<Item = usize> {
        self.failing.beyond(&self.effects.guide.fixed)
    }

    pub fn causes(&self) -> Vec<usize> {
        let state = |item: usize| self.effects.state(&self.failing.without([item]));
        self.items().filter(|&item| state(item) == Some(State::Old)).collect()
    }

    /// All the items but the causes, or but all the culprits if none is a cause.
    pub fn rest(&self) -> Subset {
        let (all, causes) = (&self.effects.ends[1], self.causes());
        if causes.is_empty() { all.without(self.items()) } else { all.without(causes) }
    }

    pub fn claim(&self) -> Claim<Subset> {
        let with = self.failing.clone();
        let mut without = Vec::from_iter(self.causes().into_iter().map(|it| with.without([it])));
        let is_vague = self.items().count() > MOST_INSEPARABLE
            && self.rest().is_within(&self.effects.guide.fixed);
        if without.is_empty() && !is_vague {
            without.push(with.without(self.items()));
        }
        Claim { with, without, undo: Some(self.rest()), needs_redo: true }
    }

    /// The ruling, or else the run to make first.
    pub fn rule(&self, options: Options) -> Result<Ruling, Subset> {
        let effects = self.effects;
        // To be named, a culprit that is only needed must have been left out just as reliably.
        let fewer = self.items().map(|item| self.failing.without([item]));
        let grounds = Vec::from_iter([self.failing.clone()].into_iter().chain(fewer));
        let ask = |is_due: &dyn Fn(&Subset) -> bool| {
            grounds.iter().find(|it| is_due(it)).cloned().map_or(Ok(()), Err)
        };
        let mut ruling = Ruling::of(Checks { before: Check::Held, ..Checks::default() });
        if options.prove {
            let claim = self.claim();
            // A run that lapsed gets one more try.
            let mut sides = [&claim.with].into_iter().chain(&claim.without);
            sides.find(|it| effects.runs.has_lapsed(it)).cloned().map_or(Ok(()), Err)?;
            // These come first, since one that now fails would waste the undo.
            let is_fresh = |it: &Subset| effects.counted(it).any(|run| !run.timing.is_past);
            ask(&|it| *it != claim.with && is_fresh(it) && effects.runs.due(it) == Due::Repeat)?;
            ruling = claim.rule(effects)?;
            for subset in grounds.iter().filter(|_| ruling.is_convicted()) {
                match effects.runs.due(subset) {
                    Due::Witness => return Err(claim.without[0].clone()),
                    Due::Repeat => return Err(subset.clone()),
                    Due::Nothing | Due::Unanswered => {}
                }
            }
            self.without_last().filter(|it| effects.of(it).is_none()).map_or(Ok(()), Err)?;
        }
        ask(&|it| options.confirm && effects.counted(it).nth(1).is_none())?;
        ask(&|it| options.doubts_the_past && effects.counted(it).all(|run| run.timing.is_past))?;
        Ok(ruling)
    }

    /// The culprits without the item that ends every probe, unless the failure is clearly about it.
    pub fn without_last(&self) -> Option<Subset> {
        let (Effects { guide, .. }, sought) = (self.effects, self.effects.sought()?);
        let last = guide.last.as_deref()?;
        let is_about_last = self.effects.compares_failures && sought.about(last).is_some();
        // Items that fail only together, and name none of the list, are no test that ends the run.
        let is_joint = self.items().count() > 1
            && !sought.names_items()
            && self.effects.state(&self.rest()) == Some(State::Old);
        (!is_about_last && !is_joint).then(|| self.failing.without(guide.fixed.items()))
    }

    /// Half of an edit may fail in the bug's words with other values. What a list's items print
    /// often depends on how many they are, so there that alone says nothing.
    pub fn may_be_inexact(&self) -> bool {
        let is_list = self.effects.guide.groups.is_empty();
        let is_undone = matches!(self.effects.of(&self.rest()), Some(Effect::Passes) | None);
        !(is_list && is_undone) && self.effects.has_own_values(self.failing)
    }
}
