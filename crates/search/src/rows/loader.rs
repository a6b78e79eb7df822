//! What a search of rows needs of its caller.

use firstbad_verdict::Result;

use super::{Fragment, Probe};
use crate::Search;

/// The loader, and the file. Each default is true of a plain file and a silent loader.
pub trait Loader {
    /// Runs probes until `stage` wants no more.
    fn run(&mut self, stage: &mut dyn Search<Probe = Probe>) -> Result<()>;

    /// Whether blank lines come before this row, or at the end for the row after the last.
    fn has_blank_before(&self, _row: usize) -> Result<bool> {
        Ok(false)
    }

    /// Whether the loader's error about this fragment quotes this row.
    fn quotes(&self, _failed: &Fragment, _row: usize) -> Result<bool> {
        Ok(false)
    }

    /// Whether one of these values is a cell of this row.
    fn has_cell(&self, _row: usize, _values: &[String]) -> Result<bool> {
        Ok(false)
    }

    /// Whether this row has a stray quote or a wrong width, and the next has neither.
    fn is_misshapen(&self, _row: usize) -> Result<bool> {
        Ok(false)
    }

    /// If this row is the first in a folder's part, the last one there.
    fn end_of_part(&self, _row: usize) -> Option<usize> {
        None
    }

    /// The rows of this fragment's run that the error points to, the likeliest first.
    fn leads(&self, _failed: &Fragment) -> Result<Vec<usize>> {
        Ok(Vec::new())
    }

    /// The words of the error about this fragment, apart from what it quotes of these rows.
    fn kind(&self, _failed: &Fragment, _rows: &[usize]) -> Result<String> {
        Ok(String::new())
    }

    /// The columns in which these two rows differ, if their cells can be swapped. With a fragment
    /// that `failed`, only those that its error names, or quotes of the first row.
    fn differences(&self, _rows: [usize; 2], _failed: Option<&Fragment>) -> Result<Vec<usize>> {
        Ok(Vec::new())
    }
}
