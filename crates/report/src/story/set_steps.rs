//! Each probe of a subset, and what it showed.

use std::collections::HashMap;

use firstbad_results::{Aside, Role, SetResult, SetRun};
use firstbad_verdict::RunVerdict;
use firstbad_verdict::text::{count, shell_line};
use firstbad_words::sets::Nouns;
use firstbad_words::{Text, code, text};

use super::parts::{MOST_PROBES, aside, outcome, set_titles, table};
use crate::document::Block;
use crate::document::Column::{Number, Prose, Short};

/// In a longer table, the probes in a row that narrowed nothing share a line.
const LONG_TABLE: usize = 60;
const SHORTEST_STRETCH: usize = 3;

/// A run and its number, from 1.
type Numbered<'a> = (usize, &'a SetRun);

pub fn blocks(result: &SetResult) -> Vec<Block> {
    let (steps, one) = (Steps::of(result), Nouns::of(&result.source, result.items).one);
    let mut blocks =
        vec![Block::Heading(set_titles(result).heading), Block::Paragraph(method(result))];
    let parts = [
        (
            Role::End,
            text!(
                "The end checks ask whether the test fails with every {one}, and passes with none:"
            ),
        ),
        (Role::Search, text!("The search then looked for fewer {one}s that fail in the same way:")),
        (Role::Confirm, text!("These runs only checked what it had seen:")),
    ];
    for (role, lead) in parts {
        let runs = Vec::from_iter((1..).zip(&result.runs).filter(|(_, run)| run.role == role));
        if !runs.is_empty() {
            blocks.push(Block::Paragraph(lead));
            blocks.extend(steps.table(&runs, role == Role::Search));
        }
    }
    blocks
}

fn method(result: &SetResult) -> Text {
    let settings = result.origin.settings.as_ref();
    let words = settings.map(|settings| &settings.judge.test).filter(|words| !words.is_empty());
    let test = words.map(|words| text!(", {},", code(&shell_line(words))));
    let mut method = text!(
        "A probe runs the test{} with some of the {}. One that gives no verdict, or fails in \
         another way, does not count as the failure.",
        test,
        count(result.items, Nouns::of(&result.source, result.items).one)
    );
    if settings.is_some_and(|settings| settings.jobs > 1) {
        method.add(text!("Several ran at once; what is left is counted from when each one ended."));
    }
    method.add(match (result.runs.len(), result.probe_count) {
        (0, 0) => text!("No probe was finished."),
        (0, probes) => {
            text!("This result counts {}, and does not record them.", count(probes, "probe"))
        }
        _ => Text::default(),
    });
    method
}

struct Steps<'a> {
    result: &'a SetResult,
    /// The culprit that a run lacked, by the run's number.
    lacking: HashMap<usize, &'a str>,
}

impl<'a> Steps<'a> {
    fn of(result: &'a SetResult) -> Self {
        let lacking = result.culprits.iter().filter_map(|it| Some((it.run_without?, &*it.name)));
        Self { result, lacking: lacking.collect() }
    }

    fn table(&self, runs: &[Numbered], narrows: bool) -> Vec<Block> {
        let is_idle = |(_, run): &Numbered| !is_the_failure(run);
        let is_stretch = |one: &Numbered, next: &Numbered| {
            narrows
                && runs.len() > LONG_TABLE
                && one.1.left == next.1.left
                && is_idle(one)
                && is_idle(next)
        };
        let mut rows = Vec::new();
        for stretch in runs.chunk_by(is_stretch) {
            match stretch {
                [first, .., last] if stretch.len() >= SHORTEST_STRETCH => {
                    rows.push(summed_up(stretch, first.0, *last));
                }
                _ => rows.extend(stretch.iter().map(|run| self.row(*run))),
            }
        }
        let columns = [
            Number("Probe"),
            Short("Given"),
            Short("Verdict"),
            Prose("Why"),
            Prose("What follows"),
            Number("Left"),
        ];
        let width = columns.len() - usize::from(!narrows);
        rows.iter_mut().for_each(|row| row.truncate(width));
        table(&columns[..width], rows, MOST_PROBES, "runs")
    }

    fn row(&self, (number, run): Numbered) -> Vec<Text> {
        let (verdict, meaning) = (outcome(run.verdict, run.reused), self.meaning(number, run));
        vec![
            number.into(),
            (*run.name).into(),
            verdict,
            (*run.reason).into(),
            meaning,
            run.left.into(),
        ]
    }

    fn meaning(&self, number: usize, run: &SetRun) -> Text {
        let needs = self.lacking.get(&number).filter(|_| run.items > 0);
        let needs = needs.map(|name| text!("; the failure needs {}", code(name)));
        let is_rest = self.result.rest_run == Some(number) && run.items > 0;
        match (run.aside, run.verdict) {
            (Some(Aside::OtherFailure), _) => text!("fails in another way{}", needs),
            (Some(why), _) => text!("nothing: {}", aside(why)),
            (_, RunVerdict::Cancelled) => text!("nothing: it was cut short"),
            (_, RunVerdict::Aborted) => text!("nothing: the judge failed"),
            (_, RunVerdict::Unknown) if run.role == Role::End => text!("the search cannot begin"),
            (_, RunVerdict::Unknown) => text!("does not show the failure"),
            (_, RunVerdict::Good) if run.items == 0 && run.role == Role::Confirm => {
                text!("the test still works")
            }
            (_, RunVerdict::Good) if run.items == 0 => text!("the test works"),
            (_, RunVerdict::Good) if run.items == self.result.items => {
                text!("shows no failure to look for")
            }
            (_, RunVerdict::Good) if is_rest => text!("passes without what is blamed"),
            (_, RunVerdict::Good) => text!("these are not enough{}", needs),
            _ if run.items == 0 => text!("the test fails by itself"),
            _ if is_rest => text!("these hold another cause"),
            _ if run.role == Role::End => text!("this is the failure to look for"),
            _ if run.role == Role::Confirm => text!("it fails again"),
            _ => text!("these are enough to fail"),
        }
    }
}

fn is_the_failure(run: &SetRun) -> bool {
    run.verdict == RunVerdict::Bad && run.aside.is_none()
}

/// One line for several probes, of which none showed the failure.
fn summed_up(stretch: &[Numbered], first: usize, (last, run): Numbered) -> Vec<Text> {
    use RunVerdict::{Aborted, Bad, Cancelled, Good, Unknown};
    let tally = |verdict: RunVerdict| {
        let times = stretch.iter().filter(|(_, run)| run.verdict == verdict).count();
        (times > 0).then(|| text!("{times} {}", verdict))
    };
    let tallies =
        Vec::from_iter([Good, Bad, Unknown, Cancelled, Aborted].into_iter().filter_map(tally));
    let others = stretch.iter().filter(|(_, run)| run.aside == Some(Aside::OtherFailure)).count();
    vec![
        text!("{first}–{last}"),
        count(stretch.len(), "subset").into(),
        Text::list(tallies.into_iter(), usize::MAX),
        (others > 0).then(|| text!("{others} failed in another way")).into(),
        text!("none of them shows the failure"),
        run.left.into(),
    ]
}
