//! The search for a flaky test or a noisy number.

use firstbad_cli::text::count;
use firstbad_cli::{Args, Error, Result, console};
use firstbad_harness::{Harness, Judge, Plan};
use firstbad_history::flags::PATH;
use firstbad_probe::flags::timeout_is_bad;
use firstbad_probe::{Driver, Finish};
use firstbad_results::{BisectStatus, Metric, PosteriorBin, Rates};
use firstbad_search::noise::{Model, NoisyFinding, NoisySearch};
use firstbad_search::{Observation, Search};

use crate::conclusion::{Conclusion, Noise};
use crate::flags::{CONFIDENCE, CONFIRM, FIND_FIX, FLAKY, RATES};

pub const MOST_PROBES: usize = 1000;
const USUAL_CONFIDENCE: f64 = 0.95;
/// A fall in the failure rate that is hardly chance.
const PLAIN_FALL: f64 = 0.4;
const POSTERIOR_BINS: usize = 128;
/// A build as likely as this gets a bin of its own.
const NOTABLE: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct Settings {
    model: Model,
    confidence: f64,
    /// In a search for a fix, passing is what becomes more frequent.
    is_flipped: bool,
}

impl Settings {
    /// `None` for a plain search.
    pub fn from_args(args: &Args, judge: &Judge) -> Result<Option<Self>> {
        let is_flipped = args.has(&FIND_FIX) && !judge.only_measures();
        let model = if judge.only_measures() {
            let why = "needs --bad-above or --bad-below to go with a number";
            args.forbid(&[FLAKY, RATES], why)?;
            if timeout_is_bad(args)? {
                return Err(Error::Usage(format!("--on-timeout bad {why}")));
            }
            Model::Metric
        } else if args.has(&RATES) {
            known_rates(&args.numbers(&RATES)?, is_flipped)?
        } else if args.has(&FLAKY) {
            Model::Flaky
        } else {
            args.forbid(
                &[CONFIDENCE],
                "needs --flaky, or --metric or --wall-time with no threshold",
            )?;
            return Ok(None);
        };
        args.forbid(&[CONFIRM], "is for plain searches; under noise, raise --confidence")?;
        if args.has(&PATH) {
            console::warn("a noisy search takes no hint from --path, and searches all commits");
        }
        let wanted = "a probability from 0.5 to below 1, such as 0.99";
        let confidence = args.read(&CONFIDENCE, wanted, |text| {
            text.trim().parse().ok().filter(|probability| (0.5..1.0).contains(probability))
        })?;
        Ok(Some(Self { model, confidence: confidence.unwrap_or(USUAL_CONFIDENCE), is_flipped }))
    }
}

fn known_rates(rates: &[f64], is_flipped: bool) -> Result<Model> {
    match *rates {
        [good, bad] if 0.0 <= good && good < bad && bad <= 1.0 => Ok(match is_flipped {
            true => Model::KnownRates { good: 1.0 - bad, bad: 1.0 - good },
            false => Model::KnownRates { good, bad },
        }),
        _ => Err(Error::Usage(
            "--rates takes two failure rates from 0 to 1, the lower first, such as 0,0.3"
                .to_owned(),
        )),
    }
}

/// The search, told each verdict the right way round.
struct Oriented<'g> {
    search: NoisySearch<'g>,
    is_flipped: bool,
}

impl Search for Oriented<'_> {
    type Probe = usize;

    fn next(&mut self, running: &[usize], free: usize) -> Vec<usize> {
        self.search.next(running, free)
    }

    fn record(&mut self, build: &usize, seen: Observation) {
        let verdict = if self.is_flipped { seen.verdict.flipped() } else { seen.verdict };
        self.search.record(build, Observation { verdict, ..seen });
    }

    fn matters(&self, build: &usize) -> bool {
        self.search.matters(build)
    }

    fn left(&self) -> usize {
        self.search.left()
    }

    fn span(&self) -> Option<[usize; 2]> {
        self.search.span()
    }

    fn probes_to_go(&self) -> usize {
        self.search.probes_to_go()
    }
}

pub fn search(plan: &Plan, driver: &mut Driver<Harness>, settings: Settings) -> Conclusion {
    let search = NoisySearch::new(&plan.history.graph, settings.model, settings.confidence);
    let mut oriented = Oriented { search, is_flipped: settings.is_flipped };
    if plan.judge.only_measures() {
        driver.only_measure();
    }
    let finish = driver.drive(&mut oriented);
    let outcome = oriented.search.outcome();

    let limit = matches!(finish, Ok(Finish::OutOfProbes)).then_some(driver.max_probes);
    let mut conclusion = conclude(plan, settings, outcome.finding, outcome.confidence, limit);
    conclusion.ran_out_of_probes = limit.is_some();
    let is_metric = settings.model == Model::Metric;
    if conclusion.status == BisectStatus::NoBoundary && !is_metric {
        let odd = outcome.levels.and_then(|rates| odd_rates(settings, rates));
        conclusion.reason = odd.or(conclusion.reason);
    }
    let rates = |(older, newer): (f64, f64)| match settings.is_flipped {
        true => Rates { good: 1.0 - newer, bad: 1.0 - older },
        false => Rates { good: older, bad: newer },
    };
    let levels = outcome.levels.map(|(older, newer)| match plan.args.has(&FIND_FIX) {
        true => (newer, older),
        false => (older, newer),
    });
    conclusion.noise = Some(Noise {
        confidence: outcome.confidence,
        posterior: thinned(plan, &outcome.posterior),
        rates: outcome.levels.filter(|_| !is_metric).map(rates),
        metric: is_metric.then(|| Metric {
            good: levels.map(|(good, _)| good),
            bad: levels.map(|(_, bad)| bad),
            ratio: levels.map(|(good, bad)| bad / good).filter(|ratio| ratio.is_finite()),
        }),
    });
    if let Err(error) = finish {
        conclusion.abort(&error);
    }
    conclusion
}

fn conclude(
    plan: &Plan,
    settings: Settings,
    finding: NoisyFinding,
    confidence: f64,
    limit: Option<usize>,
) -> Conclusion {
    let with_candidates = |status, reason: Option<String>, candidates: Vec<usize>| Conclusion {
        before: candidates
            .first()
            .and_then(|&first| plan.history.graph.parents(first).first().copied()),
        after: candidates.last().copied(),
        candidates,
        ..Conclusion::new(status, reason)
    };
    let undecided = |reason: String| Conclusion {
        candidates: plan.history.graph.candidates().collect(),
        ..Conclusion::new(BisectStatus::Undecided, reason)
    };
    match finding {
        NoisyFinding::Found { culprit } => {
            with_candidates(BisectStatus::Found, None, vec![culprit])
        }
        NoisyFinding::Range { candidates, hidden_by_unknowns, unchanged } => {
            let cause = match limit.filter(|_| !hidden_by_unknowns) {
                Some(limit) => format!("The search stopped at --max-probes {limit}"),
                None => "Unknown builds hide the culprit".to_owned(),
            };
            let reason = format!(
                "{cause}: it is among {} with probability {}, and nothing changed with probability {}.",
                count(candidates.len(), "candidate"),
                percent(confidence),
                percent(unchanged)
            );
            let range = with_candidates(BisectStatus::Range, Some(reason), candidates);
            // Sides would claim a break that was probably never there.
            if unchanged > 0.5 { Conclusion { before: None, after: None, ..range } } else { range }
        }
        NoisyFinding::NoChange { smallest_change } => {
            let change = match (smallest_change, settings.model) {
                (None, _) => "only a change well beyond the noise".to_owned(),
                (Some(0.0), _) => "the number never varied, so any step".to_owned(),
                (Some(step), Model::Metric) => format!("a step of about {} or more", percent(step)),
                (Some(shift), _) => format!(
                    "a {} of about {:.0} points or more in the failure rate",
                    if settings.is_flipped { "fall" } else { "rise" },
                    shift * 100.0
                ),
            };
            let sure = percent(confidence);
            let reason =
                format!("Nothing changed, with probability {sure}; {change} would have been seen.");
            Conclusion::new(BisectStatus::NoBoundary, reason)
        }
        NoisyFinding::Scattered { spread } => undecided(format!(
            "Builds differ from each other by about {}, the same in every repeat, and no step \
             stands out from that; give the limit with --bad-above or --bad-below.",
            spread as f32
        )),
        NoisyFinding::Undecided => undecided("Too few builds could be judged.".to_owned()),
    }
}

/// What a flaky search that found no rise should say in place of "nothing changed".
fn odd_rates(settings: Settings, (older, newer): (f64, f64)) -> Option<String> {
    let (what, with) = if settings.is_flipped { ("passes", "without") } else { ("fails", "with") };
    if older == 1.0 && newer == 1.0 {
        Some(format!("The test {what} in every run at both ends, so check the test and the ends."))
    } else if older - newer >= PLAIN_FALL {
        let [older, newer] = [older, newer].map(percent);
        Some(format!(
            "The test {what} less often in newer builds ({older}, then {newer}); \
             to find that change, search {with} --find-fix."
        ))
    } else {
        None
    }
}

/// Rounded down, so that it never claims more than is known.
pub fn percent(share: f64) -> String {
    let decimals = if share > 0.0 && share < 0.001 { 4 } else { 1 };
    let scale = 10_f64.powi(decimals);
    format!("{}%", (share * 100.0 * scale).floor() / scale)
}

fn thinned(plan: &Plan, posterior: &[f64]) -> Vec<PosteriorBin> {
    let graph = &plan.history.graph;
    let widest = graph.candidates().len().div_ceil(POSTERIOR_BINS);
    let mut bins: Vec<PosteriorBin> = Vec::new();
    for build in graph.candidates() {
        let probability = posterior[build];
        let may_join = probability.max(posterior[build - 1]) < NOTABLE;
        match bins.last_mut().filter(|bin| may_join && bin.builds < widest) {
            Some(bin) => {
                bin.builds += 1;
                bin.probability += probability;
            }
            None => bins.push(PosteriorBin {
                name: plan.history.name(build).to_owned(),
                position: graph.position(build),
                builds: 1,
                probability,
            }),
        }
    }
    bins
}
