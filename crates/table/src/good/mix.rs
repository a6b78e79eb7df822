//! The file that fails, written with some of its differences undone.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use firstbad_results::Aspect;
use firstbad_verdict::Result;

use super::columns::order;
use super::pair::Pair;
use super::shape::with_other_marks;
use super::side::{Row, Side, Spelled};
use crate::data::OrSignal;
use crate::packing::Effort;
use crate::writing::WRITE_FRAGMENT;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Mix {
    /// Without these suspects. Of a column's values, only the odd ones go.
    Mended(Vec<usize>),
    /// The same, but all its values go. It has no more rows than the good file, so keys stay unique.
    Replaced(Vec<usize>),
    /// The good file as it is.
    Good,
}

struct Mixer<'a> {
    pair: &'a Pair,
    /// Those of the dialect come first, and then those of each column.
    undone: Vec<Vec<Aspect>>,
    replaces_all: bool,
    order: Vec<usize>,
}

impl Pair {
    pub fn rows(&self, mix: &Mix) -> usize {
        match mix {
            Mix::Mended(_) => self.own.table.rows,
            Mix::Replaced(_) => self.own.table.rows.min(self.sample.len()),
            Mix::Good => self.good.table.rows,
        }
    }

    /// Where the good file's bytes are.
    pub fn good_file(&self) -> &Path {
        &self.original.path
    }

    /// Writes one for a probe, and gives its size.
    pub fn write(&self, mix: &Mix, to: &Path) -> Result<u64> {
        let write = |mut file: File| {
            let (Mix::Mended(undone) | Mix::Replaced(undone)) = mix else {
                return io::copy(&mut File::open(&self.original.path)?, &mut file);
            };
            let suspects = undone.iter().map(|it| &self.suspects[*it]);
            let mut undone = vec![Vec::new(); self.columns.len() + 1];
            suspects
                .for_each(|it| undone[it.column.map_or(0, |it| it + 1)].push(it.difference.aspect));
            let places = [Aspect::Place, Aspect::Missing, Aspect::Added];
            let order =
                order(&self.columns, |it| undone[it + 1].iter().any(|it| places.contains(it)));
            let mixer =
                Mixer { pair: self, undone, replaces_all: matches!(mix, Mix::Replaced(_)), order };
            let fill = |to: &mut dyn Write| mixer.write(self.rows(mix), to);
            match self.codec {
                Some(codec) => codec.pack(Effort::ForProbe, &self.original.store, &mut file, fill),
                None => fill(&mut file),
            }
        };
        let written = File::create(to).and_then(write);
        self.own.table.source.check_unchanged()?;
        self.original.check_unchanged()?;
        written.or_signal(WRITE_FRAGMENT, to)
    }
}

impl Mixer<'_> {
    /// The file that lends this aspect of its dialect.
    fn side(&self, aspect: Aspect) -> &Side {
        if self.undone[0].contains(&aspect) { &self.pair.good } else { &self.pair.own }
    }

    fn write(&self, rows: usize, to: &mut dyn Write) -> io::Result<u64> {
        let (Pair { own, good, .. }, charset) = (self.pair, self.side(Aspect::Encoding).charset);
        let (mut to, mut size) = (BufWriter::new(to), 0);
        to.write_all(&charset.bom())?;
        let mut put = |text: &str| {
            let bytes = charset.encode(text);
            size += bytes.len() as u64;
            to.write_all(&bytes)
        };
        let ended = |text: &str, side: &Side| {
            text.replace(&side.line_end, &self.side(Aspect::LineEnds).line_end)
        };
        put(&ended(&self.side(Aspect::Title).title, self.side(Aspect::Title)))?;
        let has_header = !self.side(Aspect::Header).header.is_empty();
        if has_header && own.header.is_empty() {
            let header = Spelled::in_order(own.names.iter());
            put(&(self.line(&header, &good.header, true) + &self.side(Aspect::LineEnds).line_end))?;
        } else if has_header {
            put(&self.line(&own.header, &good.header, true))?;
        }
        let end = own.rows(rows, |number, Row { gap, text, cells }| {
            let donor = &self.pair.sample[number % self.pair.sample.len()];
            put(&ended(if number == 0 && !has_header { "" } else { &gap }, own))?;
            put(&if cells.is_empty() {
                text
            } else {
                self.line(&self.pair.rejoined(cells), donor, false)
            })
        })?;
        put(&ended(&end, own))?;
        to.flush().and(Ok(size + charset.bom().len() as u64))
    }

    fn line(&self, own: &[Spelled], donor: &[Spelled], is_header: bool) -> String {
        fn find(cells: &[Spelled], column: Option<usize>) -> Option<&Spelled> {
            let is_it = |it: &&Spelled| Some(it.column) == column;
            cells.get(column?).filter(is_it).or_else(|| cells.iter().find(is_it))
        }
        let (pair, mut all) = (self.pair, Vec::new());
        let evens = !is_header && !pair.own.is_json() && self.undone[0].contains(&Aspect::Fields);
        let is_ragged = !is_header && pair.is_ragged(own);
        // Nobody knows which cell of a ragged row is which, so only a whole one can take its place.
        let own = if evens && is_ragged { &[] } else { own };
        for &place in &self.order {
            let (column, undoes) =
                (pair.columns[place], |aspect| self.undone[place + 1].contains(&aspect));
            let (own, lent) = (find(own, column.own), find(donor, column.good));
            let none = evens.then(Spelled::default);
            let Some(cell) = own.or(lent.filter(|_| column.own.is_none())).or(none.as_ref()) else {
                continue;
            };
            if own.is_some() && self.undone[place + 1].is_empty() {
                all.push(cell.key.clone() + &self.spelled(cell, None));
                continue;
            }
            let value = pair.own.value(&cell.text);
            let is_odd = |value: &str| column.good.is_some_and(|it| pair.is_odd(it, value));
            let mends = !is_header && !is_ragged && undoes(Aspect::Values);
            let new = match lent.map(|it| pair.good.value(&it.text)) {
                lent if own.is_none()
                    || is_header && undoes(Aspect::Name)
                    || mends && self.replaces_all =>
                {
                    lent
                }
                // Its own number fits the rest of its row.
                lent if mends && is_odd(&value) => {
                    Some(with_other_marks(&value)).filter(|it| !is_odd(it)).or(lent)
                }
                _ => None,
            };
            let key = match column.good.filter(|_| undoes(Aspect::Name) && pair.own.is_json()) {
                Some(good) => format!("{}:", serde_json::Value::from(&*pair.good.names[good])),
                None => cell.key.clone(),
            };
            all.push(key + &self.spelled(cell, new));
        }
        let beyond = own.iter().filter(|it| !evens && it.column >= pair.own.names.len());
        all.extend(beyond.map(|it| it.key.clone() + &self.spelled(it, None)));
        let line = all.join(&self.side(Aspect::Delimiter).delimiter().to_string());
        if pair.own.is_json() { format!("{{{line}}}") } else { line }
    }

    /// The cell, or a `new` value in its place, in the dialect of the mix.
    fn spelled(&self, cell: &Spelled, new: Option<String>) -> String {
        let (own, delimiter) = (&self.pair.own, self.side(Aspect::Delimiter).delimiter());
        let requotes = self.undone[0].contains(&Aspect::Quotes);
        if own.is_json() || new.is_none() && !requotes && delimiter == own.delimiter() {
            return new.unwrap_or_else(|| cell.text.clone());
        }
        let value = new.unwrap_or_else(|| own.value(&cell.text));
        match self.side(Aspect::Quotes).quotes_all() || value.contains([delimiter, '"', '\r', '\n'])
        {
            true => format!("\"{}\"", value.replace('"', "\"\"")),
            false => value,
        }
    }
}
