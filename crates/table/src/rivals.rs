//! Other ways to read the same lines, and the fragments by which a loader tells which is its own.

use std::io;

use firstbad_search::rows::pieces::{Pieces, end_of, joined, piece_of};
use firstbad_verdict::Result;

use crate::dataset::Dataset;
use crate::package::Holder;
use crate::part::Part;
use crate::reader::reread;
use crate::records::least;
use crate::{About, Overrides, Reading};

/// Two readings that number a culprit differently. A fragment of each has the culprit right after
/// the place where they part. Only a loader that begins a row there sees it as the file has it.
pub struct Dispute {
    /// Whether the rival begins a row where the other is still within a row or its header.
    pub is_rival_finer: bool,
    pub finer: Vec<Pieces>,
    pub coarser: Vec<Pieces>,
    /// Fragments of the finer reading that end with one part of the row which it cuts in two, and
    /// hold no culprit. A loader that reads so loads each.
    pub halves: Vec<Vec<Pieces>>,
    /// The rival's number for the culprit, if that is one row there too.
    pub row: Option<usize>,
}

impl Dataset {
    fn reread(&self, overrides: impl Fn(&Part) -> Option<Overrides>) -> Option<Self> {
        let new = |it: &Part| overrides(it).map_or(Some(it.clone()), |new| reread(it, new).ok());
        let mut parts = self.parts.iter().map(new).collect::<Option<Vec<_>>>()?;
        parts.iter_mut().for_each(|it| it.about.warnings.clear());
        let table = match self.package.holder {
            Holder::None => Self::of_file(&self.package, parts.pop()?),
            _ => Self::of_parts(&self.package, parts),
        };
        Some(Self {
            others: self.others.clone(),
            keys: self.keys.clone(),
            tally: self.tally,
            ..table
        })
    }

    /// Those that its looks leave open.
    pub fn rivals(&self) -> Vec<Self> {
        let most = self.parts.iter().map(|it| it.about.rivals.len()).max().unwrap_or(0);
        (0..most).flat_map(|place| self.reread(|it| it.about.rivals.get(place).copied())).collect()
    }

    /// The same with its header as a row, if nothing sets that apart from the rows, or a loader has
    /// complained of one of its cells among these `values`.
    pub fn without_header(&self, values: &[&str]) -> Option<Self> {
        let (About { headless, is_all_words, rivals, .. }, first) =
            (&self.parts[0].about, &self.parts[0]);
        let names = (first.records.rows() > 0).then(|| first.records.cells(1).ok()?);
        let names = names.flatten().unwrap_or_default().all;
        let is_due = *is_all_words || names.iter().any(|it| values.contains(&&*it.cell.name));
        headless
            .filter(|it| is_due && !rivals.contains(it))
            .and_then(|_| self.reread(|it| it.about.headless))
    }

    /// The same with its last rows in every fragment, if those look like a footer.
    pub fn with_footer(&self) -> Option<Self> {
        let footer = |part: &Part| {
            let footer_rows = part.records.footer_rows();
            (footer_rows > 0).then_some(Overrides { footer_rows, ..part.about.overrides })
        };
        footer(&self.parts[0])
            .filter(|_| self.about.flaw.is_none())
            .and_then(|_| self.reread(footer))
    }

    /// The same file read as lines, as it is without the proof.
    pub fn as_lines(&self, reading: &Reading) -> Option<Self> {
        let is_recognised = reading.kind.is_none() && self.about.title_lines.is_none();
        let is_alone = matches!(self.package.holder, Holder::None);
        (is_recognised && is_alone).then(|| self.reread(|_| Some(reading.overrides))).flatten()
    }

    /// In which file a row starts, and where. The one after the last starts after everything.
    fn start(&self, row: usize) -> io::Result<(usize, u64)> {
        if row > self.rows() {
            return Ok((usize::MAX, 0));
        }
        let part = self.holder(row);
        Ok((part.member, part.records.place(piece_of(row - part.rows_before))?.offset))
    }

    /// How many of its rows start before this place.
    fn rows_before(&self, place: (usize, u64)) -> io::Result<usize> {
        least(self.rows(), |rows| Ok(self.start(rows + 1)? < place))
    }

    /// Whether its `row` comes before the first one of a `rival`.
    pub fn is_header_of(&self, rival: &Self, row: usize) -> Result<bool> {
        self.parts[0].checked(|_| Ok(self.start(row)? < rival.start(1)?))
    }

    /// The row of a `rival` that begins in the one before this `row` and reaches into it, or begins
    /// with it and is longer. The flag says that it begins with it.
    pub fn row_around(&self, rival: &Self, row: usize) -> Result<Option<(usize, bool)>> {
        self.parts[0].checked(|_| {
            let (start, end) = (self.start(row)?, self.start(row + 1)?);
            let longer = rival.rows_before((start.0, start.1.saturating_add(1)))?;
            if longer == 0 {
                return Ok(None);
            }
            let (its_start, its_end) = (rival.start(longer)?, rival.start(longer + 1)?);
            let is_near = (self.start(row.max(2) - 1)?..=start).contains(&its_start);
            let is_longer = its_start < start || its_end > end;
            Ok((is_near && is_longer).then_some((longer, its_start == start)))
        })
    }

    /// What tells it from a `rival`, if that would give the last of these `culprits` another number.
    pub fn dispute(&self, rival: &Self, culprits: &[usize]) -> Result<Option<Dispute>> {
        self.parts[0].checked(|_| self.compare_starts(rival, culprits))
    }

    fn compare_starts(&self, rival: &Self, culprits: &[usize]) -> io::Result<Option<Dispute>> {
        let Some(culprit) = culprits.last().map(|it| self.rows().min(*it)) else { return Ok(None) };
        let agreed =
            least(culprit + 1, |rows| Ok(self.start(rows + 1)? == rival.start(rows + 1)?))?;
        let is_rival_finer = rival.start(agreed + 1)? < self.start(agreed + 1)?;
        let [before, last] = [culprit, culprit + 1].map(|it| rival.rows_before(self.start(it)?));
        let (before, last) = (before?, last?);
        if agreed > culprit || before == last || agreed == culprit && !is_rival_finer {
            return Ok(None);
        }
        let fragment = |kept: usize, rows: [usize; 2]| {
            // Other culprits would fail in either reading.
            let (mut runs, mut from) = (Vec::new(), 0);
            for other in culprits.iter().filter(|it| **it < agreed && **it <= kept) {
                runs.push(from..end_of(other - 1));
                from = end_of(*other);
            }
            runs.extend([from..end_of(kept), piece_of(rows[0])..end_of(rows[1])]);
            joined(runs)
        };
        let own = fragment(agreed.min(culprit - 1), [culprit; 2]);
        // Within the culprit itself, the rival's later rows must fail without its first.
        let rivals = match agreed == culprit {
            true => fragment(before, [before + 2, last]),
            false => fragment(agreed, [before + 1, last]),
        };
        let (finer, coarser) = if is_rival_finer { (rivals, own) } else { (own, rivals) };
        let (first_culprit, in_finer) = match is_rival_finer {
            true => (before + 1, rival.rows_before(self.start(agreed + 1)?)?),
            false => (culprit, self.rows_before(rival.start(agreed + 1)?)?),
        };
        let head = (agreed > 0).then(|| fragment(agreed - 1, [agreed; 2]));
        let tail =
            (agreed > 0 && in_finer < first_culprit).then(|| fragment(agreed - 1, [in_finer; 2]));
        Ok(Some(Dispute {
            halves: head.into_iter().chain(tail).collect(),
            is_rival_finer,
            finer,
            coarser,
            row: Some(last).filter(|it| *it == before + 1),
        }))
    }
}
