//! What a command line asks for.

use std::path::PathBuf;

use firstbad_cli::CommandLine;

pub enum Request {
    /// With whether to begin without the memory.
    Search(Box<firstbad_bisect_run::Options>, CommandLine, bool),
    Rows(Box<firstbad_row_bisect::Options>, CommandLine),
    /// With whether its test is that of the last search.
    Set(Box<firstbad_set_bisect::Options>, CommandLine, bool),
    Verify(Box<firstbad_verify::Options>, CommandLine),
    /// With no results, it is about the last search here.
    Report {
        results: Vec<PathBuf>,
        page: Option<PathBuf>,
    },
    Judge(Box<firstbad_judge::Options>),
    Lab(Box<firstbad_gen_history::Options>, CommandLine),
}
