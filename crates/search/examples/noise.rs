//! The noisy search's cost and honesty over seeded simulations, as Markdown tables.
//!
//! `cargo run --release --example noise [SIMULATIONS [PART...]]`

#[path = "../tests/noise_lab/mod.rs"]
mod noise_lab;

use std::ops::Range;
use std::time::{Duration, Instant};

use fastrand::Rng;
use firstbad_search::Graph;
use firstbad_search::noise::Model;
use noise_lab::{
    Judge, Score, Slope, drive, flaky, merged_history, metric, normal, simulate, timing,
};

const BUILDS: usize = 1024;

/// Failure rates, then mean runs: the target with known rates, their information bound, and
/// what git_bayesect 1.2 takes.
const RATES: [(f64, f64, u32, f64, u32); 4] = [
    (0.0, 0.3, 62, 56.5, 121),
    (0.1, 0.9, 23, 18.8, 33),
    (0.05, 0.5, 55, 48.1, 107),
    (0.0, 1.0, 12, 10.0, 18),
];

/// The other failure rates that the priors were tuned on.
const TUNED: &[(f64, f64)] = &[
    (0.02, 0.2),
    (0.3, 0.6),
    (0.05, 0.25),
    (0.08, 0.35),
    (0.2, 0.5),
    (0.25, 0.55),
    (0.1, 0.5),
    (0.2, 0.7),
    (0.5, 0.9),
];
/// Failure rates that only check the tuning.
const HELD_OUT: &[(f64, f64)] = &[
    (0.0, 0.15),
    (0.03, 0.22),
    (0.06, 0.3),
    (0.12, 0.4),
    (0.15, 0.45),
    (0.4, 0.8),
    (0.55, 0.85),
    (0.25, 1.0),
    (0.7, 1.0),
];

struct Bench {
    simulations: u64,
    line: Graph,
}

impl Bench {
    fn score(&self, graph: &Graph, model: Model, judge: &Judge, workers: usize) -> Score {
        self.on_all_cores(&|seeds| simulate(graph, model, judge, workers, seeds))
    }

    /// Shares the seeds among the cores, which changes no figure.
    fn on_all_cores(&self, simulate: &(dyn Fn(Range<u64>) -> Score + Sync)) -> Score {
        let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u64);
        let seeds = |core| self.simulations * core / cores..self.simulations * (core + 1) / cores;
        let parts: Vec<Score> = std::thread::scope(|scope| {
            let start = |core| scope.spawn(move || simulate(seeds(core)));
            let threads: Vec<_> = (0..cores).map(start).collect();
            threads.into_iter().map(|thread| thread.join().expect("no search panics")).collect()
        });
        let sum = |field: fn(&Score) -> usize| parts.iter().map(field).sum();
        Score {
            right: sum(|part| part.right),
            wrong: sum(|part| part.wrong),
            no_change: sum(|part| part.no_change),
            gradual: sum(|part| part.gradual),
            at_limit: sum(|part| part.at_limit),
            runs: sum(|part| part.runs),
            setups: sum(|part| part.setups),
        }
    }

    fn mean(&self, total: usize) -> f64 {
        total as f64 / self.simulations as f64
    }

    fn percent(&self, count: usize) -> String {
        format!("{:.1}%", 100.0 * self.mean(count))
    }

    fn row(&self, name: &str, score: Score, beside: &str) {
        let [runs, setups] = [score.runs, score.setups].map(|total| self.mean(total));
        let [right, wrong] = [score.right, score.wrong].map(|count| self.percent(count));
        println!("| {name} | {right} | {wrong} | {setups:.1} | {runs:.1} |{beside}");
    }

    fn flaky(&self) {
        changed_table("`--flaky`", &["git_bayesect 1.2", "Target"]);
        let mut runs = 0;
        for (good, bad, _, _, peer) in RATES {
            let score = self.score(&self.line, Model::Flaky, &flaky(good, bad), 1);
            self.row(&rates(good, bad), score, &format!(" {peer} | |"));
            runs += score.runs;
        }
        let peer: u32 = RATES.iter().map(|rates| rates.4).sum();
        println!("| Sum | | | | {:.1} | {peer} | ≤ 250 |", self.mean(runs));

        changed_table("`--rates`", &["Information bound", "Target"]);
        for (good, bad, target, bound, _) in RATES {
            let score =
                self.score(&self.line, Model::KnownRates { good, bad }, &flaky(good, bad), 1);
            self.row(&rates(good, bad), score, &format!(" {bound} | ≤ {target} |"));
        }
    }

    fn more_rates(&self) {
        for (title, pairs) in [("more tuned", TUNED), ("held-out", HELD_OUT)] {
            changed_table(&format!("`--flaky` at {title} rates"), &[]);
            for &(good, bad) in pairs {
                let score = self.score(&self.line, Model::Flaky, &flaky(good, bad), 1);
                self.row(&rates(good, bad), score, "");
            }
        }
    }

    fn metric(&self) {
        changed_table("`--metric`", &["Target"]);
        let rounded =
            |rng: &mut Rng, changed| (10.0 + f64::from(changed) + 0.4 * normal(rng)).round();
        let skewed =
            |rng: &mut Rng, changed| 1.0 + 0.1 * f64::from(changed) - 0.05 * (1.0 - rng.f64()).ln();
        for (name, judge, target) in [
            ("+10%, 3% noise", timing(1.1, 0.03, 0.0), "≤ 26"),
            ("−10%, 3% noise", timing(0.9, 0.03, 0.0), "≤ 26"),
            ("+10%, 3% noise, 1 run in 20 tripled", timing(1.1, 0.03, 0.05), "≤ 28"),
            ("−10%, 3% noise, 1 run in 20 tripled", timing(0.9, 0.03, 0.05), "≤ 28"),
            ("+10%, 10% noise", timing(1.1, 0.1, 0.0), "≤ 150"),
            ("−10%, 10% noise", timing(0.9, 0.1, 0.0), "≤ 150"),
            ("+10%, exponential delays of 5%", metric(skewed), ""),
            ("×3, 3% noise, 1 run in 20 tripled", timing(3.0, 0.03, 0.05), ""),
            ("10 → 11, noise of 0.4, whole numbers", metric(rounded), ""),
            ("+0.1%, no noise", timing(1.001, 0.0, 0.0), ""),
        ] {
            self.row(
                name,
                self.score(&self.line, Model::Metric, &judge, 1),
                &format!(" {target} |"),
            );
        }
    }

    fn merges_and_workers(&self) {
        changed_table("With merges", &[]);
        let graph = merged_history(BUILDS);
        for (name, model, judge) in typical_cases() {
            for workers in [1, 4] {
                self.row(
                    &format!("{name}, `-j {workers}`"),
                    self.score(&graph, model, &judge, workers),
                    "",
                );
            }
        }
    }

    fn slopes(&self) {
        table(&["A slope", "Over", "Culprit named", "Gradual", "At the limit", "Mean runs"]);
        let (times, rates) = (Slope::of_times, Slope::of_rates);
        let (short, medium, merged) = (Graph::line(16), Graph::line(64), merged_history(256));
        for (slope, graph) in [
            (times(1.1, 0.03, 16), &short),
            (times(1.1, 0.03, BUILDS), &self.line),
            (times(0.9, 0.03, 16), &self.line),
            (times(0.5, 0.01, 100), &self.line),
            (times(1.1, 0.1, 64), &medium),
            (times(1.1, 0.1, 16), &self.line),
            (times(2.0, 0.0, BUILDS), &self.line),
            (times(1.1, 0.0, 20), &self.line),
            (times(1.1, 0.03, 256), &merged),
            (times(1.1, 0.03, 16), &merged),
            (rates(0.0, 1.0, 16), &short),
            (rates(0.0, 0.5, 16), &short),
            (rates(0.1, 0.9, 16), &self.line),
            (rates(0.05, 0.5, BUILDS), &self.line),
        ] {
            let score = self.on_all_cores(&|seeds| slope.simulate(graph, 1, seeds));
            let [named, gradual, at_limit] =
                [score.wrong, score.gradual, score.at_limit].map(|n| self.percent(n));
            let merges = if graph.has_merges() { ", with merges" } else { "" };
            let over = format!("{} of {}{merges}", slope.width, graph.size());
            let (name, runs) = (slope_name(slope), self.mean(score.runs));
            println!("| {name} | {over} | {named} | {gradual} | {at_limit} | {runs:.1} |");
        }

        changed_table("A step on a drift that is a third as large", &[]);
        for drift in [times(1.2, 0.03, BUILDS), times(1.2, 0.0, BUILDS), rates(0.0, 0.8, BUILDS)] {
            let slope = Slope { step: 0.75, ..drift };
            let score = self.on_all_cores(&|seeds| slope.simulate(&self.line, 1, seeds));
            self.row(&slope_name(slope), score, "");
        }
    }

    fn unchanged(&self) {
        table(&["Nothing changed", "Culprit named", "Target", "Said so", "Mean runs"]);
        for (name, model, judge) in [
            ("`--flaky`, 30% everywhere", Model::Flaky, flaky(0.3, 0.3)),
            ("`--flaky`, never fails", Model::Flaky, flaky(0.0, 0.0)),
            ("`--metric`, 3% noise", Model::Metric, timing(1.0, 0.03, 0.0)),
            ("`--metric`, constant", Model::Metric, timing(1.0, 0.0, 0.0)),
        ] {
            let score = self.score(&self.line, model, &judge, 1);
            let [named, said] =
                [score.right + score.wrong, score.no_change].map(|n| self.percent(n));
            println!("| {name} | {named} | ≤ 5% | {said} | {:.1} |", self.mean(score.runs));
        }
    }
}

fn typical_cases() -> [(&'static str, Model, Judge); 2] {
    [
        ("`--flaky`, 5% → 50%", Model::Flaky, flaky(0.05, 0.5)),
        ("`--metric`, +10%, 5% noise", Model::Metric, timing(1.1, 0.05, 0.0)),
    ]
}

/// The time from one answer to the next question.
fn choice_time() {
    table(&["Choosing a probe among 100,000 commits", "Mean", "Slowest", "Target"]);
    for (shape, graph) in [("a line", Graph::line(100_000)), ("merges", merged_history(100_000))] {
        for (name, model, judge) in typical_cases() {
            let mut rng = Rng::with_seed(0);
            let changed = graph.descendants(61_803);
            let mut asked_at = Vec::new();
            drive(&graph, model, 1, |build| {
                asked_at.push(Instant::now());
                judge(&mut rng, changed[build])
            });
            let times: Vec<Duration> = asked_at.windows(2).map(|pair| pair[1] - pair[0]).collect();
            let mean = times.iter().sum::<Duration>() / times.len() as u32;
            let slowest = times.into_iter().max().unwrap_or_default();
            println!("| {name}, {shape} | {mean:.1?} | {slowest:.1?} | about 50ms |");
        }
    }
}

fn rates(good: f64, bad: f64) -> String {
    format!("{:.0}% → {:.0}%", 100.0 * good, 100.0 * bad)
}

fn slope_name(Slope { levels: [from, to], noise, .. }: Slope) -> String {
    match noise {
        Some(noise) => format!("`--metric`, ×{to}, {:.0}% noise", 100.0 * noise),
        None => format!("`--flaky`, {}", rates(from, to)),
    }
}

fn table(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

fn changed_table(title: &str, beside: &[&str]) {
    table(
        &[&[title, "Right (target ≥ 93%)", "Wrong", "Mean setups", "Mean runs"], beside].concat(),
    );
}

fn main() -> Result<(), std::num::ParseIntError> {
    let given = std::env::args().nth(1).map(|count| count.parse::<std::num::NonZeroU64>());
    let simulations = given.transpose()?.map_or(2000, u64::from);
    println!("{simulations} searches a row, {BUILDS} builds, confidence 0.95, at most 1000 runs.");
    let bench = Bench { simulations, line: Graph::line(BUILDS) };
    let wanted: Vec<String> = std::env::args().skip(2).collect();
    for (name, part) in [
        ("flaky", Bench::flaky as fn(&Bench)),
        ("rates", Bench::more_rates),
        ("metric", Bench::metric),
        ("merges", Bench::merges_and_workers),
        ("slopes", Bench::slopes),
        ("unchanged", Bench::unchanged),
        ("time", |_| choice_time()),
    ] {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            part(&bench);
        }
    }
    Ok(())
}
