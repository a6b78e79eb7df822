//! The tables of one reading, and what their searches have found.

use firstbad_search::rows::pieces::Pieces;
use firstbad_search::rows::tables::Choice;
use firstbad_table::Dataset;
use firstbad_verdict::Result;
use firstbad_verdict::text::some_of;

use crate::attempt::Attempt;

#[derive(Clone)]
pub struct Tables {
    pub all: Vec<Dataset>,
    /// Those that have been searched, each with its rows that load.
    pub split: Vec<(usize, Vec<Pieces>)>,
}

/// The search of a table among others.
pub struct Searched {
    pub attempt: Attempt,
    pub choice: Choice,
}

pub struct Answer {
    pub tables: Tables,
    pub first: Searched,
    /// Under `--all`, the other tables that have culprits.
    pub later: Vec<Searched>,
    /// Those that were not seen to load beside the rest.
    pub left_out: Vec<usize>,
}

impl Tables {
    /// One of them, beside what is left of the others.
    pub fn one(&self, table: usize, emptied: &[usize]) -> Dataset {
        let emptied = emptied.iter().map(|it| (*it, Vec::new()));
        let split = self.split.iter().filter(|it| it.0 != table).cloned();
        self.all[table].beside(emptied.chain(split).map(|(it, pieces)| (&self.all[it], pieces)))
    }

    pub fn names(&self, tables: &[usize]) -> Vec<String> {
        let name = |place: &usize| match &*self.all[*place].about.name {
            "" => format!("table {}", place + 1),
            name => name.to_owned(),
        };
        tables.iter().map(name).collect()
    }

    /// Whether it is one row under a header that is nearly another table's. Nothing then tells a
    /// fault of that row from one of its header.
    pub fn is_odd_part(&self, table: usize) -> Result<bool> {
        let names = |it: &Dataset| {
            let cells = it.about.title_lines.map(|_| it.cells(1)).transpose()?.flatten();
            Ok(Vec::from_iter(cells.into_iter().flatten().map(|it| it.name)))
        };
        if self.all[table].rows() > 1 || self.all[table].place(1)?.1.is_none() {
            return Ok(false);
        }
        let all = self.all.iter().map(names).collect::<Result<Vec<_>>>()?;
        let shared =
            |other: &Vec<String>| all[table].iter().filter(|it| other.contains(it)).count();
        Ok(all.iter().filter(|it| **it != all[table]).any(|it| 2 * shared(it) > it.len()))
    }

    pub fn listed(&self, tables: &[usize]) -> String {
        some_of(&self.names(tables), 3)
    }

    /// Those that have yet to be split.
    pub fn open(&self) -> Vec<usize> {
        (0..self.all.len()).filter(|it| self.split.iter().all(|done| done.0 != *it)).collect()
    }
}
