//! Whole searches of rows, against a simulated loader and file.

use fastrand::Rng;
use firstbad_search::rows::pieces::{Pieces, rows_in};
use firstbad_search::rows::{
    Answer, Findings, Fragment, Options, Probe, Question, RowSearch, Sets, Swap,
};

use crate::workers::{Said, drive};

/// How many cells a row has. Any two rows differ in all of them.
pub const COLUMNS: usize = 120;

pub fn proving(rows: usize) -> Options {
    let mut options = Options::default();
    (options.rows, options.prove) = (rows, true);
    options
}

pub fn blamed(findings: &Findings) -> Vec<usize> {
    findings.culprits.iter().map(|blame| blame.row).collect()
}

pub fn is_proved(findings: &Findings) -> bool {
    findings.stop.is_none() && findings.checks.is_some_and(|checks| checks.prove())
}

/// What a loader is given.
pub struct Fed {
    pub pieces: Vec<Pieces>,
    pub swap: Option<Swap>,
    /// How many runs came before.
    pub run: usize,
}

impl Fed {
    pub fn rows(&self) -> Vec<usize> {
        self.pieces.iter().flat_map(|it| it.start / 2 + 1..=it.end / 2).collect()
    }

    pub fn has(&self, row: usize) -> bool {
        let run = self.pieces.partition_point(|run| run.end < 2 * row);
        self.pieces.get(run).is_some_and(|run| run.start < 2 * row)
    }
}

#[derive(Debug)]
pub struct Searched {
    pub findings: Findings,
    pub runs: usize,
    pub rows_fed: usize,
}

/// Each row holds its number, and that number plus 40. In the loader's output, `@7` is a lead to
/// row 7, and `#7` names column 7.
pub fn searched(
    options: Options,
    workers: usize,
    mut loader: impl FnMut(&Fed) -> Said,
) -> Searched {
    let (sets, rng, counts) = (Sets::default(), &mut Rng::with_seed(workers as u64), &mut (0, 0));
    let (mut search, mut rows_fed) = (RowSearch::new(&sets, options), 0);
    let mut outputs = Vec::<(Fragment, String)>::new();
    loop {
        let judge = |Probe { fragment, .. }: &Probe, run| {
            let fed = Fed { pieces: sets.pieces(fragment), swap: sets.swap(fragment), run };
            let said = loader(&fed);
            rows_fed += rows_in(&fed.pieces);
            outputs.push((fragment.clone(), said.2.clone()));
            said
        };
        drive(&mut search, workers, rng, judge, counts);
        let output = |failed| outputs.iter().rfind(|it| it.0 == failed).map_or("", |it| &*it.1);
        let marked = |failed, mark| {
            let words = output(failed).split_whitespace();
            Answer::Numbers(words.filter_map(|it| it.strip_prefix(mark)?.parse().ok()).collect())
        };
        let answer = match search.question() {
            Some(Question::HasCell(row, it)) => it.contains(&(row + 40).to_string()).into(),
            Some(Question::Leads(failed)) => marked(failed, '@'),
            Some(Question::NamedCells(failed, _)) => marked(failed, '#'),
            Some(Question::Differences(_)) => Answer::Numbers((1..=COLUMNS).collect()),
            Some(Question::Kind(failed, _)) => {
                let is_lasting = |word: &&str| !word.contains(char::is_numeric);
                Answer::Words(
                    Vec::from_iter(output(failed).split_whitespace().filter(is_lasting)).join(" "),
                )
            }
            Some(_) => Answer::No,
            None => return Searched { findings: search.into_findings(), runs: counts.0, rows_fed },
        };
        search.answer(answer);
    }
}

/// The same for a loader that gets the fragment's rows, and how many runs came before.
pub fn search(
    options: Options,
    workers: usize,
    mut loader: impl FnMut(&[usize], usize) -> Said,
) -> (Findings, usize) {
    let searched = searched(options, workers, |fed| loader(&fed.rows(), fed.run));
    (searched.findings, searched.runs)
}
