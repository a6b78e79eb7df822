//! Which results to read, and what to write.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where the report goes, and where the results are unless they are named.
    pub dir: PathBuf,
    pub bisect_result: Option<PathBuf>,
    pub row_result: Option<PathBuf>,
    pub verify_result: Option<PathBuf>,
    pub set_result: Option<PathBuf>,
    pub html: bool,
    pub english_headings: bool,
}
