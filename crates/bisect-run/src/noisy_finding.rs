//! A noisy search's finding, as a status and a reason.

use firstbad_cli::text::count;
use firstbad_harness::Plan;
use firstbad_history::flags::FIRST_PARENT;
use firstbad_results::BisectStatus;
use firstbad_search::noise::{Model, NoisyFinding, NoisyOutcome};

use crate::conclusion::{Conclusion, advice_from_base, states, stopped_at};
use crate::flags::FIND_FIX;
use crate::noisy::Settings;

/// A range's sides claim a change, so it has them only once "nothing changed" is this unlikely.
const RULED_OUT: f64 = 0.05;

pub struct Account<'a> {
    pub plan: &'a Plan<'a>,
    pub settings: Settings,
    pub outcome: &'a NoisyOutcome,
    /// `--max-probes`, if that is what stopped the search.
    pub limit: Option<usize>,
}

impl Account<'_> {
    pub fn conclusion(&self) -> Conclusion {
        let name = |build| self.plan.history.short_name(build);
        let undecided = |reason: String| Conclusion {
            candidates: self.plan.history.graph.candidates().collect(),
            ..Conclusion::new(BisectStatus::Undecided, reason)
        };
        match self.outcome.finding {
            NoisyFinding::Found { culprit } => {
                self.with_sides(BisectStatus::Found, None, &[culprit])
            }
            NoisyFinding::Range { ref candidates, hidden_by_unknowns, unchanged } => {
                self.range(candidates, hidden_by_unknowns, unchanged)
            }
            NoisyFinding::NoChange { smallest_change, reversed } => {
                let reason = self.no_change(smallest_change, reversed);
                Conclusion::new(BisectStatus::NoBoundary, format!("{reason}{}.", self.merge_base()))
            }
            NoisyFinding::Inherited { suspect, parent } => undecided(format!(
                "{} differs from the {} end, but so does its parent {}, which is older than that \
                 end; search from an older commit{}.",
                name(suspect),
                states(self.plan.args).0,
                name(parent),
                if self.plan.args.has(&FIRST_PARENT) { "" } else { ", or with --first-parent" }
            )),
            NoisyFinding::Scattered { spread } => undecided(format!(
                "Builds differ from each other by about {}, the same in every repeat, and no step \
                 stands out from that; give the limit with --bad-above or --bad-below.",
                spread as f32
            )),
            NoisyFinding::Undecided => undecided(match self.limit.map(stopped_at) {
                Some(stopped) => format!("{stopped}, before two builds had been judged."),
                None => "Too few builds could be judged.".to_owned(),
            }),
        }
    }

    fn with_sides(&self, status: BisectStatus, reason: Option<String>, of: &[usize]) -> Conclusion {
        let first_parent = |&build: &usize| self.plan.history.graph.parents(build).first().copied();
        Conclusion {
            before: of.first().and_then(first_parent),
            after: of.last().copied(),
            candidates: of.to_vec(),
            ..Conclusion::new(status, reason)
        }
    }

    fn range(&self, candidates: &[usize], is_hidden: bool, unchanged: f64) -> Conclusion {
        let has_sides = unchanged < RULED_OUT;
        let stopped = self.limit.filter(|_| !is_hidden).map(stopped_at);
        let (is_alone, wanted) = (candidates.len() == 1, self.settings.confidence);
        let lack = match stopped {
            Some(_) if is_alone && self.outcome.confidence >= wanted => {
                "; it takes more runs to rule out a coincidence"
            }
            Some(_) if unchanged >= wanted => "; it takes runs at both ends to settle that",
            _ => "",
        };
        let hiding = if has_sides { "hide the culprit" } else { "may hide a change" };
        let culprit = match candidates {
            &[alone] => self.plan.history.short_name(alone).to_owned(),
            _ => format!("among {}", count(candidates.len(), "candidate")),
        };
        let reason = format!(
            "{}: the culprit is {culprit} with probability {}, and nothing changed with \
             probability {}{lack}.",
            stopped.unwrap_or_else(|| format!("Unknown builds {hiding}")),
            percent(self.outcome.confidence),
            percent(unchanged)
        );
        let range = self.with_sides(BisectStatus::Range, Some(reason), candidates);
        if has_sides { range } else { Conclusion { before: None, after: None, ..range } }
    }

    fn no_change(&self, smallest: Option<f64>, is_reversed: bool) -> String {
        let is_fix = self.plan.args.has(&FIND_FIX);
        let change = match (smallest, self.settings.model) {
            (None, _) => "only a change well beyond the noise".to_owned(),
            (Some(0.0), _) => "the number never varied, so any step".to_owned(),
            (Some(step), Model::Metric) => format!("a step of about {} or more", percent(step)),
            (Some(shift), _) => format!(
                "a {} of about {:.0} points or more in the failure rate",
                if is_fix { "fall" } else { "rise" },
                shift * 100.0
            ),
        };
        let seen = match self.outcome.levels.filter(|_| self.settings.model != Model::Metric) {
            Some((older, newer)) if is_reversed => {
                let (often, with) = if is_fix { ("more", "without") } else { ("less", "with") };
                let [older, newer] = [older, newer].map(percent);
                return format!(
                    "The test fails {often} often in newer builds ({older}, then {newer}); \
                     to find that change, search {with} --find-fix"
                );
            }
            Some((1.0, 1.0)) => {
                "The oldest and the newest builds failed in every run, so check the test".to_owned()
            }
            _ => format!("Nothing changed, with probability {}", percent(self.outcome.confidence)),
        };
        format!("{seen}; {change} would have been seen")
    }

    /// What "nothing changed" leaves out, where an older end is no ancestor of the newer.
    fn merge_base(&self) -> String {
        let Some(base) = self.plan.history.graph.bases().next() else { return String::new() };
        format!(
            "; the merge base {} stood in for the {} end, whose own branch may be what changed: \
             {}",
            self.plan.history.short_name(base),
            states(self.plan.args).0,
            advice_from_base(self.plan.args)
        )
    }
}

/// Rounded down, so that it never claims more than is known.
pub fn percent(share: f64) -> String {
    let decimals = if (0.001..=0.999).contains(&share) { 1 } else { 4 };
    let scale = 10_f64.powi(decimals);
    format!("{}%", (share * 100.0 * scale).floor() / scale)
}
