//! What differs between a file that fails and one that loads.

use std::collections::HashSet;
use std::io;

use firstbad_results::{Aspect, Difference};
use firstbad_verdict::text::{clipped, count};

use super::columns::{Column, matched};
use super::shape::{kind, shape};
use super::side::{Side, Spelled};
use crate::cursor::LONGEST_TEXT;
use crate::data::Data;
use crate::packing::Codec;

/// So much of the good file lends its values.
const SAMPLE_ROWS: usize = 10_000;
const SAMPLE_BYTES: usize = 2 << 20;
/// More columns than these that have moved were more likely shuffled, which few loaders mind.
const FEW_MOVES: usize = 3;

type Describe<'a> = &'a dyn Fn(&Side) -> String;

/// How much the looks of a difference say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Striking,
    Slight,
    /// In so few rows that they may be what is at fault.
    Rare,
    /// A column's values look alike in both files.
    Unseen,
}

pub struct Suspect {
    pub difference: Difference,
    pub weight: Weight,
    pub(super) column: Option<usize>,
}

pub struct Pair {
    pub suspects: Vec<Suspect>,
    pub(super) own: Side,
    pub(super) good: Side,
    pub(super) codec: Option<Codec>,
    /// The good file as the user has it.
    pub(super) original: Data,
    pub(super) columns: Vec<Column>,
    pub(super) sample: Vec<Vec<Spelled>>,
    /// Those of each of the good file's columns.
    shapes: Vec<HashSet<String>>,
}

impl Pair {
    pub(super) fn new(
        [mut own, mut good]: [Side; 2],
        codec: Option<Codec>,
        original: Data,
    ) -> io::Result<Self> {
        // Where only one has a header, the columns go by their places.
        if own.header.is_empty() != good.header.is_empty() {
            let (named, bare) =
                if own.header.is_empty() { (&good, &mut own) } else { (&own, &mut good) };
            bare.names.iter_mut().zip(&named.names).for_each(|(it, name)| it.clone_from(name));
        }
        let (mut sample, mut size) = (Vec::new(), 0);
        let (mut shapes, minds_accents) =
            (vec![HashSet::new(); good.names.len()], own.charset == good.charset);
        good.rows(good.table.rows.min(SAMPLE_ROWS), |_, row| {
            for cell in row.cells.iter().filter(|it| it.column < good.names.len()) {
                shapes[cell.column].insert(shape(&good.value(&cell.text), minds_accents));
            }
            sample.extend((size < SAMPLE_BYTES).then_some(row.cells));
            size += row.text.len();
            Ok(())
        })?;
        let kinds = [own.first_values()?, good.first_values()?]
            .map(|all| Vec::from_iter(all.iter().map(|it| kind(it))));
        let fits = |own: usize, good: usize| {
            kinds[0][own].zip(kinds[1][good]).is_none_or(|it| it.0 == it.1)
        };
        let (columns, suspects) = (matched(&own.names, &good.names, fits), Vec::new());
        let mut pair = Self { suspects, own, good, codec, original, columns, sample, shapes };
        pair.suspects = [pair.of_dialect(), pair.of_header(), pair.of_values()?]
            .into_iter()
            .flatten()
            .collect();
        Ok(pair)
    }

    /// Whether no cell of the good file's `column` is spelled like this value.
    pub(super) fn is_odd(&self, column: usize, value: &str) -> bool {
        !self.shapes[column].contains(&shape(value, self.own.charset == self.good.charset))
    }

    /// The cells of one of the file's rows. Where it has too many, numbers that a decimal comma has
    /// cut in two are one cell again.
    pub(super) fn rejoined(&self, mut cells: Vec<Spelled>) -> Vec<Spelled> {
        let is_number = |it: &str| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit());
        for place in (0..self.own.names.len()).filter(|_| !self.own.is_json()) {
            let has_surplus = cells.len() > self.own.names.len();
            if let Some([whole, fraction, ..]) = cells.get(place..).filter(|_| has_surplus)
                && is_number(whole.text.trim_start_matches('-'))
                && is_number(&fraction.text)
                && self.columns[place]
                    .good
                    .is_some_and(|it| !self.is_odd(it, &format!("{}.0", whole.text)))
            {
                let fraction = cells.remove(place + 1).text;
                cells[place].text += &format!("{}{fraction}", self.own.delimiter());
                cells[place + 1..].iter_mut().for_each(|it| it.column -= 1);
            }
        }
        cells
    }

    /// Whether those cells may lie in other columns than their own.
    pub(super) fn is_ragged(&self, cells: &[Spelled]) -> bool {
        let beyond = cells.get(self.own.names.len()..);
        !self.own.is_json() && beyond.is_none_or(|it| it.iter().any(|it| !it.text.is_empty()))
    }

    fn of_dialect(&self) -> Vec<Suspect> {
        let line_end = |it: &Side| it.line_end.replace('\r', "CR").replace('\n', "LF");
        let quotes =
            |it: &Side| if it.quotes_all() { "every cell in quotes" } else { "no needless quotes" };
        let aspects: [(_, _, Describe); 6] = [
            (Aspect::Encoding, "encoding", &|it| it.charset.name()),
            (Aspect::Delimiter, "delimiter", &|it| it.delimiter().into()),
            (Aspect::LineEnds, "line ends", &line_end),
            (Aspect::Quotes, "quotes", &|it| quotes(it).into()),
            (Aspect::Header, "header", &|it| {
                if it.header.is_empty() { "none" } else { "one" }.into()
            }),
            (Aspect::Title, "title", &|it| count(it.title.lines().count(), "line")),
        ];
        let all = aspects.into_iter().map(|(aspect, name, of)| {
            let is_rare =
                aspect == Aspect::Encoding && self.own.latin_rows == 1 && self.own.table.rows > 1;
            let difference =
                Difference { name: name.into(), aspect, here: of(&self.own), good: of(&self.good) };
            Suspect {
                difference,
                weight: if is_rare { Weight::Rare } else { Weight::Striking },
                column: None,
            }
        });
        let has_headers = !self.own.header.is_empty() && !self.good.header.is_empty();
        let all = all.filter(|it| has_headers || it.difference.aspect != Aspect::Quotes);
        all.filter(|it| it.difference.here != it.difference.good).collect()
    }

    fn of_header(&self) -> Vec<Suspect> {
        let moves = self.columns.iter().filter(|it| it.has_moved).count();
        let (mut all, number) =
            (Vec::new(), |it: Option<usize>| it.map_or(String::new(), |it| (it + 1).to_string()));
        for (place, Column { own, good, has_moved }) in self.columns.iter().copied().enumerate() {
            let names = [own.map(|it| &self.own.names[it]), good.map(|it| &self.good.names[it])];
            let mut add = |aspect, [here, good]: [String; 2], weight| {
                let name = names[0].or(names[1]).cloned().unwrap_or_default();
                all.push(Suspect {
                    difference: Difference { name, aspect, here, good },
                    weight,
                    column: Some(place),
                });
            };
            match names {
                [None, _] => add(Aspect::Missing, [own, good].map(number), Weight::Striking),
                [name, None] => {
                    let twin = self.good.names.iter().position(|it| Some(it) == name);
                    add(Aspect::Added, [own, twin].map(number), Weight::Striking)
                }
                [Some(here), Some(good)] if here != good => {
                    add(Aspect::Name, [here, good].map(String::clone), Weight::Striking)
                }
                _ => {}
            }
            if has_moved && !self.own.is_json() {
                let weight = if moves > FEW_MOVES { Weight::Slight } else { Weight::Striking };
                add(Aspect::Place, [own, good].map(number), weight);
            }
        }
        all
    }

    /// Those with the most odd cells come first.
    fn of_values(&self) -> io::Result<Vec<Suspect>> {
        // For each of the file's columns: how many of its cells are odd, and one to show.
        let mut odd = vec![(0, None); self.own.names.len()];
        // How many rows have another number of cells than there are columns, and that of one.
        let mut uneven = (0, 0);
        self.own.rows(self.own.table.rows, |_, row| {
            let cells = self.rejoined(row.cells);
            if !self.own.is_json() && cells.len() != self.own.names.len() {
                uneven = (uneven.0 + 1, cells.len());
            }
            let is_ragged = self.is_ragged(&cells);
            for cell in cells.iter().filter(|it| !is_ragged && it.column < self.own.names.len()) {
                let Some(good) = self.columns[cell.column].good else { continue };
                let (value, (count, shown)) = (self.own.value(&cell.text), &mut odd[cell.column]);
                let is_odd = self.is_odd(good, &value);
                *count += usize::from(is_odd);
                if shown.is_none() || is_odd && *count == 1 {
                    *shown = Some(value);
                }
            }
            Ok(())
        })?;
        let (mut odd, lent) =
            (Vec::from_iter(odd.into_iter().enumerate()), self.good.first_values()?);
        odd.sort_by_key(|it| std::cmp::Reverse(it.1.0));
        let weight = |count| match count {
            0 => Weight::Unseen,
            2.. if 10 * count >= self.own.table.rows => Weight::Striking,
            _ => Weight::Rare,
        };
        let [here, good] = [uneven.1, self.own.names.len()].map(|it| it.to_string());
        let difference = Difference { name: "fields".into(), aspect: Aspect::Fields, here, good };
        let fields =
            (uneven.0 > 0).then(|| Suspect { difference, weight: weight(uneven.0), column: None });
        let suspect = |(place, (count, shown)): (usize, (usize, Option<String>))| {
            let column = self.columns[place].good?;
            let [here, good] = [&shown?, &lent[column]].map(|it| clipped(it, LONGEST_TEXT));
            let difference = Difference {
                name: self.own.names[place].clone(),
                aspect: Aspect::Values,
                here,
                good,
            };
            Some(Suspect { difference, weight: weight(count), column: Some(place) })
        };
        Ok(fields.into_iter().chain(odd.into_iter().filter_map(suspect)).collect())
    }
}
