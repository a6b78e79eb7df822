//! `--good`: which differences from a file that loads break the load, unless a single row does.

use std::sync::Arc;

use firstbad_engine::Identity;
use firstbad_results::{Aspect, Difference};
use firstbad_search::rows::Load;
use firstbad_search::rows::differences::culprits;
use firstbad_search::rows::pieces::pieces_of;
use firstbad_table::{Mix, Pair, Weight};
use firstbad_verdict::text::{count, some_of};
use firstbad_verdict::{Result, RunVerdict};

use crate::attempt::Inquiry;
use crate::messages::RowWarning;
use crate::scope::{Label, Scope};
use crate::tables::Answer;

pub enum Blamed {
    Rows(Box<Answer>),
    Differences(Convicted),
}

pub struct Convicted {
    pub differences: Vec<Difference>,
    /// The run of the user's file.
    pub whole: usize,
    /// Otherwise only its first rows were seen to load without them.
    pub is_of_all_rows: bool,
}

struct Comparison<'r, 'a> {
    inquiry: &'r mut Inquiry<'a>,
    pair: Arc<Pair>,
    /// Of the good file.
    digest: String,
    whole: usize,
}

/// The looks of the two files choose what to try first.
pub fn search(inquiry: &mut Inquiry, pair: Pair) -> Result<Blamed> {
    let (subject, mut digest) = (inquiry.subject, Identity::default());
    let scope = subject.scope(subject.first_table().clone(), Label::After(String::new()));
    let whole = inquiry.run(&scope.whole()?)?;
    let rows = |inquiry: &mut Inquiry| inquiry.answer(Some(whole)).map(Box::new);
    if inquiry.record(whole).verdict != RunVerdict::Bad {
        return rows(inquiry).map(Blamed::Rows);
    }
    digest.add_contents("good", pair.good_file())?;
    let mut it = Comparison { inquiry, pair: Arc::new(pair), digest: digest.digest(), whole };

    let (mut found, mut tried) = (Vec::new(), 0);
    for weight in [Weight::Striking, Weight::Slight, Weight::Rare] {
        let suspects = it.suspects(weight);
        if found.is_empty() && std::mem::replace(&mut tried, suspects.len()) < suspects.len() {
            found = it.convicted(&suspects, Mix::Mended)?;
        }
    }
    let is_wide = found.iter().any(|found| it.pair.suspects[*found].weight < Weight::Rare);
    let (mut by_rows, mut has_replaced) = (None, false);
    if found.is_empty() && it.fails_all_over(&scope)? {
        (found, has_replaced) = (it.convicted_by_replacing()?, true);
    }
    if !is_wide && (found.is_empty() || !has_replaced) {
        match rows(it.inquiry)? {
            answer if answer.first.attempt.is_open() => by_rows = Some(answer),
            answer => return Ok(Blamed::Rows(answer)),
        }
    }
    if found.is_empty() && !has_replaced {
        (found, has_replaced) = (it.convicted_by_replacing()?, true);
    }
    if let Some(answer) = by_rows.filter(|_| found.is_empty()) {
        let name = subject.options.good.clone().unwrap_or_default();
        let loads = it.load(Mix::Good, name.display().to_string())? == Load::Passes;
        subject.events.warn(if loads {
            RowWarning::NoDifference(name)
        } else {
            RowWarning::GoodFails(name)
        });
        return Ok(Blamed::Rows(answer));
    }
    it.inquiry.adopt(&scope, Some(whole))?;
    let differences = found.iter().map(|found| it.pair.suspects[*found].difference.clone());
    let rows = it.pair.rows(&Mix::Replaced(Vec::new()));
    let is_of_all_rows = !has_replaced || rows == scope.table.rows();
    if !is_of_all_rows {
        subject.events.note(format!(
            "Only the first {} were tried; a later one may still fail.",
            count(rows, "row")
        ));
    }
    Ok(Blamed::Differences(Convicted { differences: differences.collect(), whole, is_of_all_rows }))
}

impl Comparison<'_, '_> {
    /// Those up to this weight, the likeliest first.
    fn suspects(&self, weight: Weight) -> Vec<usize> {
        let (all, said) = (
            &self.pair.suspects,
            self.inquiry.record(self.whole).failure.error_proper().join("\n"),
        );
        let mut places = Vec::from_iter((0..all.len()).filter(|it| all[*it].weight <= weight));
        places.sort_by_key(|it| {
            let Difference { name, aspect, here, good } = &all[*it].difference;
            let is_named = [name, here, good].iter().any(|it| it.len() > 2 && said.contains(*it));
            (all[*it].weight, ![Aspect::Encoding, Aspect::Delimiter].contains(aspect), !is_named)
        });
        places
    }

    fn load(&mut self, mix: Mix, words: String) -> Result<Load> {
        let scope = self.inquiry.subject.mixed((&self.pair, &self.digest), mix, words);
        let run = self.inquiry.run(&scope.whole()?)?;
        Ok(self.inquiry.load(run, self.whole))
    }

    fn convicted(&mut self, suspects: &[usize], mix: fn(Vec<usize>) -> Mix) -> Result<Vec<usize>> {
        let pair = Arc::clone(&self.pair);
        let steps = culprits(suspects, &mut |undone| {
            let names = Vec::from_iter(
                undone
                    .iter()
                    .map(|it| firstbad_words::rows::aspect(&pair.suspects[*it].difference)),
            );
            let words = match undone {
                [] => "the file, written anew".to_owned(),
                _ => format!("the file with the good one's {}", some_of(&names, 3)),
            };
            self.load(mix(undone.to_vec()), words)
        })?;
        // Values that are borrowed for one column may need those of another, as a total needs its
        // price. So a column that looks as it did is blamed only for an error that is its alone.
        let is_seen = |it: &(usize, Load)| pair.suspects[it.0].weight < Weight::Unseen;
        let alike = steps.iter().filter(|it| it.1 == Load::Fails).count();
        let has_words = self.inquiry.record(self.whole).failure.headline().is_some();
        let is_blamed = |it: &&(usize, Load)| {
            is_seen(it)
                || it.1 == Load::Fails && (alike == 1 || has_words && !steps.iter().any(is_seen))
        };
        Ok(steps.iter().filter(is_blamed).map(|it| it.0).collect())
    }

    /// Those among all the suspects, with a column's values taken wholly from the good file.
    fn convicted_by_replacing(&mut self) -> Result<Vec<usize>> {
        self.convicted(&self.suspects(Weight::Unseen), Mix::Replaced)
    }

    /// Whether two of its first, middle and last rows fail alone, so that no single row is at fault.
    fn fails_all_over(&mut self, scope: &Arc<Scope>) -> Result<bool> {
        let mut fails = |row| {
            self.inquiry.loads(scope, &[pieces_of(row)], self.whole).map(|it| it == Load::Fails)
        };
        let rows = scope.table.rows();
        let [first, middle] = [fails(1)?, fails(rows.div_ceil(2))?];
        Ok(rows > 2 && (first && middle || first != middle && fails(rows)?))
    }
}
