//! The records of a syntax. One pass leaves sparse marks; a record is found again from the last.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::Mutex;

use firstbad_verdict::lock;

use crate::ascii::Ascii;
use crate::data::Data;
use crate::records::ParseError;

/// The units of scanning between two marks.
const STRIDE: u64 = 64 << 10;

pub(crate) type Text = Ascii<Data>;
pub(crate) type Walk<'a> = Box<dyn FnMut() -> Result<Option<Record>, ParseError> + 'a>;
/// Gives the records of a text one by one: from the first, or those that follow a record.
type Syntax = dyn Fn(&Text, Option<Record>) -> Walk + Send + Sync;

/// A record, and what lies around it. Records come in *groups*, such as the tuples of an `INSERT`,
/// whose head and tail are kept as long as one of them is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Record {
    /// All between the last record and here is in every fragment.
    pub lead: u64,
    /// From `lead` to here is its group's head if it `opens` one, and otherwise a separator.
    pub start: u64,
    pub end: u64,
    /// From `end` to here is its group's tail, if it is the last there.
    pub close: u64,
    pub opens: bool,
    /// What else its syntax must know in order to go on.
    pub state: u64,
}

impl Record {
    /// One that is a group by itself, with the blank space from `lead` for a head.
    pub fn alone(lead: u64, Range { start, end }: Range<u64>) -> Self {
        Self { lead, start, end, close: end, opens: true, state: 0 }
    }
}

/// The state of a walk after some records.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mark {
    pub count: usize,
    pub last: Record,
    /// The head of the last record's group, and the number of its first record.
    pub head: Range<u64>,
    pub first: usize,
    /// How much so far is in every fragment.
    pub fixed: u64,
}

impl Mark {
    pub fn pass(&mut self, record: Record) {
        self.count += 1;
        self.fixed += record.lead - self.last.close;
        if record.opens {
            (self.head, self.first) = (record.lead..record.start, self.count);
        }
        self.last = record;
    }
}

pub(crate) struct Index {
    pub text: Text,
    syntax: Box<Syntax>,
    /// From before the first record to after the last.
    pub marks: Vec<Mark>,
    /// How many records at the start, and at the end, are no rows.
    pub margins: [usize; 2],
    known: Mutex<BTreeMap<usize, Mark>>,
}

impl Index {
    pub fn new(
        text: Text,
        syntax: impl Fn(&Text, Option<Record>) -> Walk + Send + Sync + 'static,
    ) -> Result<Self, ParseError> {
        let (mut marks, mut mark, mut due) = (vec![Mark::default()], Mark::default(), 0);
        let mut walk = syntax(&text, None);
        while let Some(record) = walk()? {
            mark.pass(record);
            if record.close >= due {
                marks.push(mark.clone());
                due = record.close + STRIDE;
            }
        }
        drop(walk);
        marks.push(mark);
        marks.dedup_by_key(|mark| mark.count);
        Ok(Self { text, syntax: Box::new(syntax), marks, margins: [0, 0], known: Mutex::default() })
    }

    /// With so many records at the start and at the end as no rows. It must have a record.
    pub fn within(self, margins: [usize; 2]) -> Result<Self, ParseError> {
        match self.count() {
            0 => Err(ParseError::NoRecords(Vec::new())),
            count if count < margins[0].saturating_add(margins[1]) => Err(ParseError::TooShort),
            _ => Ok(Self { margins, ..self }),
        }
    }

    pub fn count(&self) -> usize {
        self.marks.last().map_or(0, |mark| mark.count)
    }

    pub fn rows(&self) -> usize {
        self.count() - self.margins[0] - self.margins[1]
    }

    pub fn after_row(&self, row: usize) -> io::Result<Mark> {
        self.after(self.margins[0] + row)
    }

    /// Gives the records after `mark`. There must be one for each call.
    pub fn walk(&self, mark: &Mark) -> impl FnMut() -> io::Result<Record> + use<'_> {
        let mut walk = (self.syntax)(&self.text, (mark.count > 0).then_some(mark.last));
        move || walk()?.ok_or(io::ErrorKind::UnexpectedEof.into())
    }

    /// The records of these rows, which count from 1.
    pub fn records(
        &self,
        rows: Range<usize>,
    ) -> io::Result<impl Iterator<Item = io::Result<Record>>> {
        let mut next = self.walk(&self.after_row(rows.start - 1)?);
        Ok(rows.map(move |_| next()))
    }

    /// The state after `count` records, or after all of them.
    pub fn after(&self, count: usize) -> io::Result<Mark> {
        let count = count.min(self.count());
        let mut known = lock(&self.known);
        let sparse = &self.marks[self.marks.partition_point(|mark| mark.count <= count) - 1];
        let nearer = known.range(sparse.count..=count).next_back().map(|(_, mark)| mark);
        let mut mark = nearer.unwrap_or(sparse).clone();
        if mark.count < count {
            let mut next = self.walk(&mark);
            while mark.count < count {
                mark.pass(next()?);
            }
            known.insert(count, mark.clone());
        }
        Ok(mark)
    }
}
