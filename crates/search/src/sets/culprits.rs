//! A set of which no item is spare, and the runs that check it.

use super::effects::{Effect, Effects};
use super::{Options, Subset};
use crate::Verdict;
use crate::proof::Due;

const MOST_REPEATS: usize = 3;

pub struct Culprits<'a> {
    pub effects: &'a Effects<'a>,
    pub culprits: &'a Subset,
}

impl Culprits<'_> {
    /// The subsets that it rests on: the culprits, and the same with each left out.
    fn grounds(&self) -> impl Iterator<Item = Subset> {
        let fewer = self.culprits.items().map(|item| self.culprits.without([item]));
        [self.culprits.clone()].into_iter().chain(fewer)
    }

    fn has_passed(&self, subset: &Subset) -> bool {
        self.effects.verdict(subset) == Some(Verdict::Good)
    }

    pub fn causes(&self) -> Vec<usize> {
        let is_cause = |item: &usize| self.has_passed(&self.culprits.without([*item]));
        self.culprits.items().filter(is_cause).collect()
    }

    /// All the items but the causes, or but all the culprits if none is a cause.
    pub fn rest(&self) -> Subset {
        let (all, causes) = (&self.effects.ends[1], self.causes());
        if causes.is_empty() { all.without(self.culprits.items()) } else { all.without(causes) }
    }

    /// The rest does not pass, and the culprits fail with other values than all the items do.
    pub fn is_in_doubt(&self) -> bool {
        let rest = self.effects.of(&self.rest());
        rest.is_some_and(|it| !matches!(it, Effect::Passes))
            && self.effects.has_own_values(self.culprits)
    }

    /// Half of an edit may fail in the bug's words with other values. What a list's items print
    /// often depends on how many they are, so there that alone says nothing.
    pub fn may_be_inexact(&self) -> bool {
        let is_list = self.effects.guide.groups.is_empty();
        if is_list { self.is_in_doubt() } else { self.effects.has_own_values(self.culprits) }
    }

    pub fn next_check(&self, options: Options) -> Option<Subset> {
        let effects = self.effects;
        let was_repeated = |subset: &Subset| effects.counted(subset).nth(1).is_some();
        let is_due = |subset: &Subset| {
            options.confirm && !was_repeated(subset)
                || options.doubts_the_past && effects.counted(subset).all(|run| run.timing.is_past)
        };
        let repeat = self.grounds().find(is_due);
        if repeat.is_some() || !options.prove {
            return repeat;
        } else if let Some(repeat) = self.cheap_repeat(options.repeat_seconds) {
            return Some(repeat);
        }
        let rest = self.rest();
        let Some(effect) = effects.of(&rest) else { return Some(rest) };
        // There is a second cause, or the culprits failed by chance.
        if (matches!(effect, Effect::Fails) || self.may_be_inexact())
            && !was_repeated(self.culprits)
        {
            return Some(self.culprits.clone());
        }
        let failures = self.grounds().filter(|subset| !self.has_passed(subset));
        let dues = Vec::from_iter(failures.map(|subset| (effects.runs.due(&subset), subset)));
        let repeat = dues.iter().find(|(due, _)| matches!(due, Due::Repeat | Due::Unanswered));
        let witness = dues.iter().any(|(due, _)| *due == Due::Witness).then(|| &effects.ends[0]);
        repeat.map(|(_, subset)| subset).or(witness).cloned()
    }

    /// A failure that stays away by chance makes a cause of whatever was left out. That shows as
    /// several causes, so only then is it worth the time.
    fn cheap_repeat(&self, seconds: f64) -> Option<Subset> {
        let timed = |subset: Subset| {
            (Vec::from_iter(self.effects.counted(&subset).map(|run| run.seconds)), subset)
        };
        let passes = Vec::from_iter(self.grounds().filter(|it| self.has_passed(it)).map(timed));
        let spent: f64 = passes.iter().flat_map(|(times, _)| &times[1..]).sum();
        let is_cheap = |times: &[f64]| times.len() <= MOST_REPEATS && spent + times[0] < seconds;
        let cheap = passes.iter().filter(|(times, _)| passes.len() > 1 && is_cheap(times));
        cheap.min_by_key(|(times, _)| times.len()).map(|(_, subset)| subset.clone())
    }
}
