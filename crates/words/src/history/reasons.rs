//! Why a search of a history named no culprit, from what the search itself found.

use firstbad_search::Graph;
use firstbad_search::bisect::Premise::{BadEndIsGood, BaseIsBad, GoodEndIsBad};
use firstbad_search::bisect::{Doubt, Finding, Proven, Unstable};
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

    pub fn plain(&self, Proven { finding, doubt, .. }: &Proven) -> Option<String> {
        let (name, [old, new]) = (self.name, self.direction.states());
        let flaky = "something around the test changed, or it fails by chance. Mend that, or \
                     search with --flaky.";
        Some(match *finding {
            Finding::Found { .. } => return None,
            Finding::Range(_)
                if self.stop.is_none() && doubt.is_some_and(|it| self.failed(it).is_some()) =>
            {
                return self.failed((*doubt)?);
            }
            Finding::Range(ref sides) if sides.candidates.len() == 1 && self.stop.is_some() => {
                format!("{}, before the experiments were over.", self.stopped()?)
            }
            Finding::Range(ref sides) => {
                let candidates = count(sides.candidates.len(), "candidate");
                let older = ", and the change may be older than all of them";
                let is_open_below = sides.candidates[0] < self.graph.candidates().start;
                let hidden = self.cause(*doubt, "Unknown builds hide the boundary");
                let cause = self.stopped().unwrap_or(hidden);
                let remain = if sides.candidates.len() == 1 { "remains" } else { "remain" };
                format!("{cause}: {candidates} {remain}{}.", if is_open_below { older } else { "" })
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
            Finding::NoBoundary(GoodEndIsBad(end)) if self.graph.looks_back() => {
                self.nothing_older(end)
            }
            Finding::NoBoundary(GoodEndIsBad(end)) => format!(
                "The {old} end {} is {new} too, so the test is at fault or the change is older.",
                name(end)
            ),
            Finding::NoBoundary(BadEndIsGood(end)) => {
                let end = name(end);
                format!("The {new} end {end} is {old}, so the test does not show the change.")
            }
            Finding::NoBoundary(BaseIsBad(base)) => format!(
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

    /// Why a range is not narrower: another change, or else this.
    fn cause(&self, hidden_by: Option<Doubt>, otherwise: &str) -> String {
        let ([_, new], name) = (self.direction.states(), self.name);
        match hidden_by {
            Some(Doubt::OlderChange(carrier)) => format!(
                "The change came in with a branch from {}, which is {new} unlike a later commit",
                name(carrier)
            ),
            Some(Doubt::OtherFailure(first)) => format!(
                "From {} on, another failure hides where that of the bad end began",
                name(first)
            ),
            _ => otherwise.to_owned(),
        }
    }

    /// The experiment that failed, or could not be made.
    fn failed(&self, doubt: Doubt) -> Option<String> {
        let (name, [old, new]) = (self.name, self.direction.states());
        Some(match doubt {
            Doubt::OlderChange(_) | Doubt::OtherFailure(_) => return None,
            Doubt::BringsTheTest(commit) => format!(
                "{} only brings the test, which could not be made to pass on any older one.",
                name(commit)
            ),
            Doubt::DropsTheTest(commit) => {
                format!("{} is good only in that it runs no test.", name(commit))
            }
            Doubt::UndoFails(commit) => format!(
                "The newer end stays {new} with {} taken out, and no later step was shown.",
                name(commit)
            ),
            Doubt::Rewritten { suspect, by } => format!(
                "What {} did was changed by {}, so the bug may have come again, and no later step was shown.",
                name(suspect),
                name(by)
            ),
            Doubt::UnknownEnd(end) => format!(
                "The bad end {} gave no verdict, so nothing shows which failure is in question.",
                name(end)
            ),
            Doubt::NoRedo(build) => {
                format!("The step at {} gave no verdict when it was run again.", name(build))
            }
            Doubt::Root(commit) => {
                format!("{} has no parent that could be seen {old}.", name(commit))
            }
        })
    }

    /// `wanted` is the confidence that was asked for.
    pub fn noisy(
        &self,
        outcome: &Estimate,
        hidden_by: Option<Doubt>,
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
                        "; it takes more runs to rule out a coincidence, or a slope"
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
                let cause = stopped.unwrap_or(self.cause(hidden_by, hiding));
                let [sure, unchanged] = [outcome.confidence, unchanged].map(fine_percent);
                format!(
                    "{cause}: the culprit is {culprit} with probability {sure}, and nothing \
                     changed with probability {unchanged}{lack}."
                )
            }
            NoisyFinding::Gradual { ref candidates } => format!(
                "The change is gradual: a slope within these {} fits the runs better than a step \
                 at any one of them{}.",
                count(candidates.len(), "candidate"),
                match is_metric {
                    true => "; to find where it passes a limit, give --bad-above or --bad-below",
                    false => "",
                }
            ),
            NoisyFinding::NoChange { smallest_change: least, reversed } => {
                self.no_change(outcome, least, reversed, is_metric) + &self.merge_base() + "."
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

    /// `least` is the smallest change that would have shown. `back` says that it went the other way.
    fn no_change(&self, runs: &Estimate, least: Option<f64>, back: bool, metric: bool) -> String {
        let [way, often, with] = match self.direction {
            Direction::Fix => ["fall", "more", "without"],
            Direction::Break => ["rise", "less", "with"],
        };
        let change = match least.map(|least| (least, least * 100.0)) {
            None => "only a change well beyond the noise".to_owned(),
            Some((0.0, _)) => "the number never varied, so any step".to_owned(),
            Some((step, _)) if metric => format!("a step of about {} or more", fine_percent(step)),
            Some((_, by)) => format!("a {way} of about {by:.0} points or more in the failure rate"),
        };
        let seen = match runs.levels.filter(|_| !metric) {
            Some((older, newer)) if back => {
                let [older, newer] = [older, newer].map(fine_percent);
                return format!(
                    "The test fails {often} often in newer builds ({older}, then {newer}); \
                     to find that change, search {with} --find-fix"
                );
            }
            Some((1.0, 1.0)) => {
                "The oldest and the newest builds failed in every run, so check the test".to_owned()
            }
            _ => format!("Nothing changed, with probability {}", fine_percent(runs.confidence)),
        };
        format!("{seen}; {change} would have been seen")
    }

    /// What "nothing changed" leaves out, where an older end is no ancestor of the newer.
    fn merge_base(&self) -> String {
        let Some(base) = self.graph.bases().next().map(self.name) else { return String::new() };
        let ([old, _], advice) = (self.direction.states(), self.advice_from_base());
        format!(
            ". The merge base {base} stood in for the {old} end, whose own branch may be what \
             changed: {advice}"
        )
    }
}
