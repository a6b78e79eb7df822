//! Why a search of a history named no culprit, from what the search itself found.

use firstbad_search::Graph;
use firstbad_search::bisect::{Finding, HiddenBy, Premise, Proven, Unstable};
use firstbad_search::noise::{Estimate, NoisyFinding};
use firstbad_verdict::text::count;
use firstbad_verdict::{Direction, Error};

use crate::numbers::fine_percent;

/// What a reason needs to know besides the finding.
pub struct Reasons<'a> {
    pub graph: &'a Graph,
    /// A build's short name.
    pub name: &'a dyn Fn(usize) -> &'a str,
    pub direction: Direction,
    pub first_parent: bool,
    /// Whether a build has parents that a shallow clone lacks.
    pub is_cut_off: &'a dyn Fn(usize) -> bool,
    pub stop: Option<Stop>,
}

/// What ended a search that wanted more probes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    MaxProbes(usize),
    ByHand,
}

impl Reasons<'_> {
    pub fn aborted(error: &Error) -> String {
        format!("The search was aborted: {}.", error.summary())
    }

    pub fn plain(&self, Proven { finding, hidden_by, .. }: &Proven) -> Option<String> {
        let (name, [old, new]) = (self.name, self.direction.states());
        let flaky = "something around the test changed, or it fails by chance. Mend that and \
                     search again, or search with --flaky.";
        Some(match *finding {
            Finding::Found { .. } => return None,
            Finding::Range(ref sides) => {
                let candidates = count(sides.candidates.len(), "candidate");
                let is_open_below = sides.candidates[0] < self.graph.candidates().start;
                let older = if is_open_below {
                    ", and the change may be older than all of them"
                } else {
                    ""
                };
                let cause = self.stopped().or(hidden_by.map(|hidden_by| self.veiled(hidden_by)));
                let cause = cause.unwrap_or("Unknown builds hide the boundary".to_owned());
                let remain = if sides.candidates.len() == 1 { "remains" } else { "remain" };
                format!("{cause}: {candidates} {remain}{older}.")
            }
            Finding::Undecided(ref sides) => {
                let missing = match (sides.last_good, sides.first_bad) {
                    (None, None) => "could be judged".to_owned(),
                    (None, _) => format!("was seen {old}"),
                    _ => format!("was seen {new}"),
                };
                match self.stopped() {
                    Some(stopped) => format!("{stopped}, and no build {missing}."),
                    None => format!("No build {missing}."),
                }
            }
            Finding::NoBoundary(Premise::GoodEndIsBad(oldest)) if self.graph.looks_back() => {
                self.nothing_older(oldest)
            }
            Finding::NoBoundary(Premise::GoodEndIsBad(end)) => format!(
                "The {old} end {} is {new} too, so the test is at fault or the change is older.",
                name(end)
            ),
            Finding::NoBoundary(Premise::BadEndIsGood(end)) => {
                format!(
                    "The {new} end {} is {old}, so the test does not show the change.",
                    name(end)
                )
            }
            Finding::NoBoundary(Premise::BaseIsBad(base)) => format!(
                "The merge base {} is already {new}, so it is the {old} end's branch that changed: \
                 {}.",
                name(base),
                self.advice_from_base()
            ),
            Finding::Unstable(Unstable::Contradiction { bad, good }) => {
                format!("{} is {new}, yet the later {} is {old}: {flaky}", name(bad), name(good))
            }
            Finding::Unstable(Unstable::Changed { build, was, verdict }) => {
                let [was, now] = [was, verdict].map(|verdict| self.direction.orient(verdict));
                format!("{} was {was}, and then {now}: {flaky}", name(build))
            }
        })
    }

    /// A look-back has found no build in the old state.
    fn nothing_older(&self, oldest: usize) -> String {
        let (name, [old, new]) = ((self.name)(oldest), self.direction.states());
        let first_parents = |&build: &usize| self.graph.parents(build).first().copied();
        let start = std::iter::successors(Some(oldest), first_parents).last().unwrap_or(oldest);
        let is_bound = first_parents(&oldest).is_some_and(|it| it < self.graph.candidates().start);
        let cause = match (start == oldest, (self.is_cut_off)(start)) {
            _ if is_bound => format!("the {old} end that you named lets it look no further"),
            (true, true) => "this shallow clone ends there; run `git fetch --unshallow`".to_owned(),
            (true, false) => {
                "the history begins there, so check that the test runs each build's own code"
                    .to_owned()
            }
            (false, is_shallow) => format!(
                "the older ones that were tried cannot be judged, or fail in another way{}",
                if is_shallow { ", and this is a shallow clone" } else { "" }
            ),
        };
        let way = if self.direction == Direction::Break { " in this way" } else { "" };
        format!("No {old} build was found before {name}, the oldest that is {new}{way}: {cause}.")
    }

    fn veiled(&self, hidden_by: HiddenBy) -> String {
        let [old, new] = self.direction.states();
        match hidden_by {
            HiddenBy::OlderChange(carrier) => format!(
                "The change came in with a branch from {}, which is {new} although a later commit \
                 is {old}, so runs on that branch say nothing",
                (self.name)(carrier)
            ),
            HiddenBy::OtherFailure(first) => format!(
                "From {} on, another failure hides where that of the bad end began",
                (self.name)(first)
            ),
        }
    }

    /// `wanted` is the confidence that was asked for.
    pub fn noisy(
        &self,
        outcome: &Estimate,
        hidden_by: Option<HiddenBy>,
        is_metric: bool,
        wanted: f64,
    ) -> Option<String> {
        let name = self.name;
        Some(match outcome.finding {
            NoisyFinding::Found { .. } => return None,
            NoisyFinding::Range { ref candidates, hidden_by_unknowns, unchanged } => {
                let stopped = self.stopped().filter(|_| !hidden_by_unknowns);
                let lack = match stopped {
                    Some(_) if candidates.len() == 1 && outcome.confidence >= wanted => {
                        "; it takes more runs to rule out a coincidence"
                    }
                    Some(_) if unchanged >= wanted => "; it takes runs at both ends to settle that",
                    _ => "",
                };
                let hiding = match outcome.finding.claims_change() {
                    true => "Unknown builds hide the culprit",
                    false => "Unknown builds may hide a change",
                };
                let culprit = match candidates[..] {
                    [alone] => name(alone).to_owned(),
                    _ => format!("among {}", count(candidates.len(), "candidate")),
                };
                format!(
                    "{}: the culprit is {culprit} with probability {}, and nothing changed with \
                     probability {}{lack}.",
                    stopped
                        .or(hidden_by.map(|hidden_by| self.veiled(hidden_by)))
                        .as_deref()
                        .unwrap_or(hiding),
                    fine_percent(outcome.confidence),
                    fine_percent(unchanged)
                )
            }
            NoisyFinding::NoChange { .. } => {
                format!("{}{}.", self.no_change(outcome, is_metric)?, self.merge_base())
            }
            NoisyFinding::Inherited { suspect, parent } => format!(
                "{} differs from the {} end, but so does its parent {}; search from an older \
                 commit{}.",
                name(suspect),
                self.direction.states()[0],
                name(parent),
                if self.first_parent { "" } else { ", or with --first-parent" }
            ),
            NoisyFinding::Scattered { spread } => format!(
                "Builds differ from each other by about {}, the same in every repeat, and no step \
                 stands out from that; give the limit with --bad-above or --bad-below.",
                spread as f32
            ),
            NoisyFinding::Undecided => match self.stopped() {
                Some(stopped) => format!("{stopped}, before two builds had been judged."),
                None => "Too few builds could be judged.".to_owned(),
            },
        })
    }

    fn stopped(&self) -> Option<String> {
        self.stop.map(|stop| match stop {
            Stop::MaxProbes(limit) => format!("The search stopped at --max-probes {limit}"),
            Stop::ByHand => "The search was stopped by hand".to_owned(),
        })
    }

    /// What to do when the change lies on the older end's own branch.
    fn advice_from_base(&self) -> String {
        let with = if self.direction == Direction::Fix { "without" } else { "with" };
        format!("search from the base to that end {with} --find-fix")
    }

    fn no_change(&self, outcome: &Estimate, is_metric: bool) -> Option<String> {
        let NoisyFinding::NoChange { smallest_change, reversed } = outcome.finding else {
            return None;
        };
        let is_fix = self.direction == Direction::Fix;
        let change = match smallest_change {
            None => "only a change well beyond the noise".to_owned(),
            Some(0.0) => "the number never varied, so any step".to_owned(),
            Some(step) if is_metric => {
                format!("a step of about {} or more", fine_percent(step))
            }
            Some(shift) => format!(
                "a {} of about {:.0} points or more in the failure rate",
                if is_fix { "fall" } else { "rise" },
                shift * 100.0
            ),
        };
        let seen = match outcome.levels.filter(|_| !is_metric) {
            Some((older, newer)) if reversed => {
                let (often, with) = if is_fix { ("more", "without") } else { ("less", "with") };
                let [older, newer] = [older, newer].map(fine_percent);
                return Some(format!(
                    "The test fails {often} often in newer builds ({older}, then {newer}); \
                     to find that change, search {with} --find-fix"
                ));
            }
            Some((1.0, 1.0)) => {
                "The oldest and the newest builds failed in every run, so check the test".to_owned()
            }
            _ => format!("Nothing changed, with probability {}", fine_percent(outcome.confidence)),
        };
        Some(format!("{seen}; {change} would have been seen"))
    }

    /// What "nothing changed" leaves out, where an older end is no ancestor of the newer.
    fn merge_base(&self) -> String {
        let Some(base) = self.graph.bases().next() else { return String::new() };
        format!(
            "; the merge base {} stood in for the {} end, whose own branch may be what changed: \
             {}",
            (self.name)(base),
            self.direction.states()[0],
            self.advice_from_base()
        )
    }
}
