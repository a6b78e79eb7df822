//! The search for a flaky test or a noisy number.

use firstbad_cli::{Args, Error, Result, console};
use firstbad_harness::{Harness, Judge, Plan};
use firstbad_history::flags::PATH;
use firstbad_probe::flags::timeout_is_bad;
use firstbad_probe::{Driver, Finish};
use firstbad_results::{Metric, PosteriorBin, Rates};
use firstbad_search::noise::{Model, NoisySearch};

use crate::conclusion::{Conclusion, Noise};
use crate::flags::{CONFIDENCE, CONFIRM, FIND_FIX, FLAKY, RATES};
use crate::noisy_finding::Account;

pub const MOST_PROBES: usize = 1000;
const USUAL_CONFIDENCE: f64 = 0.95;
const POSTERIOR_BINS: usize = 128;
/// A build as likely as this gets a bin of its own.
const NOTABLE: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct Settings {
    pub model: Model,
    pub confidence: f64,
}

impl Settings {
    /// `None` for a plain search.
    pub fn from_args(args: &Args, judge: &Judge) -> Result<Option<Self>> {
        let model = if judge.only_measures() {
            let why = "needs --bad-above or --bad-below to go with a number";
            args.forbid(&[FLAKY, RATES], why)?;
            if timeout_is_bad(args)? {
                return Err(Error::Usage(format!("--on-timeout bad {why}")));
            }
            Model::Metric
        } else if args.has(&RATES) {
            known_rates(&args.numbers(&RATES)?)?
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
        Ok(Some(Self { model, confidence: confidence.unwrap_or(USUAL_CONFIDENCE) }))
    }
}

fn known_rates(rates: &[f64]) -> Result<Model> {
    match *rates {
        [good, bad] if 0.0 <= good && good < bad && bad <= 1.0 => {
            Ok(Model::KnownRates { good, bad })
        }
        _ => Err(Error::Usage(
            "--rates takes two failure rates from 0 to 1, the lower first, such as 0,0.3"
                .to_owned(),
        )),
    }
}

pub fn search(plan: &Plan, driver: &mut Driver<Harness>, settings: Settings) -> Conclusion {
    let is_fix = plan.args.has(&FIND_FIX);
    let start = if is_fix { NoisySearch::for_fix } else { NoisySearch::new };
    let mut search = start(&plan.history.graph, settings.model, settings.confidence);
    if plan.judge.only_measures() {
        driver.only_measure();
    }
    let finish = driver.drive(&mut search);
    let outcome = search.outcome();

    let limit = matches!(finish, Ok(Finish::OutOfProbes)).then_some(driver.max_probes);
    let mut conclusion = Account { plan, settings, outcome: &outcome, limit }.conclusion();
    conclusion.ran_out_of_probes = limit.is_some();
    let is_metric = settings.model == Model::Metric;
    let levels = outcome.levels.map(|(older, newer)| match is_fix {
        true => (newer, older),
        false => (older, newer),
    });
    conclusion.noise = Some(Noise {
        confidence: outcome.confidence,
        posterior: thinned(plan, &outcome.posterior),
        rates: levels.filter(|_| !is_metric).map(|(good, bad)| Rates { good, bad }),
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
