//! What a search of rows needs of its caller.

use firstbad_verdict::Result;

use super::{Fragment, Probe};
use crate::Search;

/// What a loader makes of a whole file that has been changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    Passes,
    /// As the user's file does.
    Fails,
    FailsOtherwise,
    Unknown,
}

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

    /// The values of this row's cells.
    fn values(&self, _row: usize) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Whether another row may hold the value of this cell in another column, as its key.
    fn is_in_another_column(&self, _row: usize, _column: usize) -> Result<bool> {
        Ok(false)
    }

    /// If this row is the first in a folder's part, the last one there.
    fn end_of_part(&self, _row: usize) -> Option<usize> {
        None
    }

    /// The rows that leave a quote open, in their order.
    fn open_rows(&self) -> &[usize] {
        &[]
    }

    /// The rows of this fragment that the error points to, the likeliest first.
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
