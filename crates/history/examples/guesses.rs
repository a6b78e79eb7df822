//! Simulated searches with the weights of real regressions, for `scripts/bench`.
//!
//! `cargo run --release --example guesses CLONES CASES`

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;

use fastrand::Rng;
use firstbad_history::git::Log;
use firstbad_history::{Builds, GitOptions, History, Options};
use firstbad_search::bisect::{self, Probe, Proof, Rigour, Unpatched};
use firstbad_search::noise::{Model, NoisyFinding, NoisySearch};
use firstbad_search::prior::{Guided, Prior, Words};
use firstbad_search::{Graph, Verdict};
use firstbad_verdict::Events;
use serde_json::Value;

/// Of each case, for each row with chance in it.
const SIMULATIONS: u64 = 50;
const MOST_RUNS: usize = 1000;

struct Case {
    graph: Graph,
    culprit: usize,
    prior: Prior,
}

impl Case {
    fn read(clones: &Path, line: &str) -> Result<Self, Box<dyn Error>> {
        let case: Value = serde_json::from_str(line)?;
        let text = |key: &str| case[key].as_str().ok_or(format!("a case lacks `{key}`"));
        let repository = clones.join(text("repo")?.replace('/', "+")).join("repo");
        let builds = Some(Builds::Git(GitOptions { repository, ..GitOptions::default() }));
        let (older, newer) = (vec![text("good")?.into()], Some(text("bad")?.into()));
        let options = Options { builds, older, newer, ..Options::default() };
        let history = History::read(&options, &Events::default())?;

        let files = [text("read_when_good")?, text("read_when_bad")?].join(" ");
        let read: BTreeSet<String> = files.split_whitespace().map(str::to_owned).collect();
        let query = Words::of([text("test_words")?, text("failure_words")?].join(" ").as_bytes());
        let log = Log::new(&history).filter(Log::list).ok_or("cannot list the commits")?;
        log.diff(&read);
        let changes = log.changes();
        let ranking = changes.rank(history.graph.size(), changes.focus(&read), &query);
        Ok(Self {
            graph: history.graph.clone(),
            culprit: history.number(text("first_bad")?).ok_or("the culprit is out of range")?,
            prior: Prior::new(&history.graph, &ranking.weights),
        })
    }

    fn prior(&self, is_used: bool) -> Prior {
        if is_used { self.prior.clone() } else { Prior::default() }
    }

    /// The rounds that a plain search takes between the ends, and its probes with the proof.
    fn plain(&self, is_used: bool, culprit: usize, jobs: usize, unknown: &[bool]) -> [f64; 2] {
        let changed = self.graph.descendants(culprit);
        let answer = |build: usize| match changed[build] {
            _ if unknown.get(build) == Some(&true) && !self.graph.is_end(build) => Verdict::Unknown,
            true => Verdict::Bad,
            false => Verdict::Good,
        };
        let mut search = Proof::new(&self.graph, bisect::Options::default(), Rigour::AnyFailure);
        let rounds = drive(&mut search, self.prior(is_used), jobs, answer);
        let checks = search.proven().check_runs.len();
        let ends = self.graph.builds().filter(|&build| self.graph.is_end(build)).count();
        [if jobs == 1 { rounds - checks - ends } else { rounds } as f64, rounds as f64]
    }

    /// The runs of a search for a rise from 0% to 30%, and 1 if it is right.
    fn flaky(&self, is_used: bool, culprit: usize, rng: &mut Rng) -> [f64; 2] {
        let changed = self.graph.descendants(culprit);
        let answer =
            |it: usize| if changed[it] && rng.f64() < 0.3 { Verdict::Bad } else { Verdict::Good };
        let mut search = NoisySearch::new(&self.graph, Model::Flaky, 0.95);
        let runs = drive(&mut Unpatched(&mut search), self.prior(is_used), 1, answer);
        [runs as f64, f64::from(search.estimate().finding == NoisyFinding::Found { culprit })]
    }
}

/// Gives the number of rounds. The prior comes after the first, as it does in a real search.
fn drive(
    search: &mut impl Guided<Probe = Probe>,
    prior: Prior,
    jobs: usize,
    mut answer: impl FnMut(usize) -> Verdict,
) -> usize {
    let mut prior = Some(prior);
    for round in 0..MOST_RUNS {
        let probes = search.next(&[], jobs);
        if probes.is_empty() {
            return round;
        }
        probes.iter().for_each(|probe| search.record(probe, answer(probe.build).into()));
        prior.take().into_iter().for_each(|prior| search.follow(prior));
    }
    MOST_RUNS
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}

fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::MIN, f64::max)
}

fn every_culprit(cases: &[Case]) {
    println!("| Every commit as the culprit, beyond halving | Mean of the cases | Worst case |");
    println!("| --- | --- | --- |");
    let costs = |case: &Case, is_used| -> Vec<[f64; 2]> {
        case.graph.candidates().map(|culprit| case.plain(is_used, culprit, 1, &[])).collect()
    };
    let costs: Vec<_> = cases.iter().map(|case| [costs(case, true), costs(case, false)]).collect();
    let measures = [("mean", mean as fn(Vec<f64>) -> f64), ("worst", largest)];
    for (column, probes) in ["search probes", "all probes"].into_iter().enumerate() {
        for (name, measure) in measures {
            let of = |costs: &[[f64; 2]]| measure(costs.iter().map(|it| it[column]).collect());
            let more = || costs.iter().map(|[with, without]| of(with) - of(without));
            println!("| The {name} of {probes} | {:+.2} | {:+.2} |", mean(more()), largest(more()));
        }
    }
}

/// The means of `search` over the cases and the seeds, with the prior and without.
fn compare(
    cases: &[Case],
    search: impl Fn(&Case, bool, &mut Rng) -> [f64; 2] + Sync,
) -> [[f64; 2]; 2] {
    let means = |is_used| {
        let all = cases.iter().flat_map(|case| (0..SIMULATIONS).map(move |_| case)).zip(0..);
        let all = all.map(|(case, seed)| search(case, is_used, &mut Rng::with_seed(seed).fork()));
        let all: Vec<_> = all.collect();
        [0, 1].map(|column| mean(all.iter().map(|row| row[column])))
    };
    std::thread::scope(|scope| {
        let without = scope.spawn(|| means(false));
        [means(true), without.join().expect("no search panics")]
    })
}

fn workers_and_unknowns(cases: &[Case]) {
    println!("\n| Rounds, with the ends and the proof | With the prior | Without |");
    println!("| --- | --- | --- |");
    for (jobs, share) in [(1, 0.0), (3, 0.0), (7, 0.0), (1, 0.1)] {
        let [with, without] = compare(cases, |case, is_used, rng| {
            let unknown: Vec<bool> = (0..case.graph.size()).map(|_| rng.f64() < share).collect();
            case.plain(is_used, case.culprit, jobs, &unknown)
        });
        let unknown = share * 100.0;
        println!("| `-j {jobs}`, {unknown}% unknown | {:.2} | {:.2} |", with[1], without[1]);
    }
}

fn flaky(cases: &[Case]) {
    println!("\n| `--flaky`, 0% → 30%; the culprit is | Runs | Right | Without: runs | Right |");
    println!("| --- | --- | --- | --- | --- |");
    let beside_favourite = |case: &Case, rng: &mut Rng| {
        let (odds, candidates) = (|build: &usize| case.prior.odds(*build), case.graph.candidates());
        let favourite = candidates.clone().max_by(|a, b| odds(a).total_cmp(&odds(b))).unwrap_or(0);
        let near = [favourite - 1, favourite + 1].into_iter().filter(|it| candidates.contains(it));
        rng.choice(Vec::from_iter(near)).unwrap_or(favourite)
    };
    type Pick<'a> = &'a (dyn Fn(&Case, &mut Rng) -> usize + Sync);
    let picks: [(_, Pick); 3] = [
        ("The real one", &|case, _| case.culprit),
        ("Any commit", &|case, rng| rng.usize(case.graph.candidates())),
        ("Next to the likeliest", &beside_favourite),
    ];
    for (name, pick) in picks {
        let sides = compare(cases, |case, is_used, rng| case.flaky(is_used, pick(case, rng), rng));
        let sides = sides.map(|[runs, right]| format!("{runs:.1} | {:.1}%", 100.0 * right));
        println!("| {name} | {} |", sides.join(" | "));
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, clones, file] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: guesses CLONES CASES".into());
    };
    let lines = std::fs::read_to_string(file)?;
    let cases = lines.lines().filter(|it| !it.is_empty()).map(|it| Case::read(clones.as_ref(), it));
    let cases = cases.collect::<Result<Vec<_>, _>>()?;
    every_culprit(&cases);
    workers_and_unknowns(&cases);
    flaky(&cases);
    Ok(())
}
