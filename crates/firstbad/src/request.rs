//! What a command line asks for.

use std::path::PathBuf;

use firstbad_cli::CommandLine;

pub enum Request {
    /// With whether to begin without the memory.
    Search(Box<firstbad_bisect_run::Options>, CommandLine, bool),
    Rows(Box<firstbad_row_bisect::Options>, CommandLine),
    Set {
        options: Box<firstbad_set_bisect::Options>,
        line: CommandLine,
        is_fresh: bool,
        /// Whether its test is that of the last search.
        is_recalled: bool,
    },
    Verify(Box<firstbad_verify::Options>, CommandLine),
    /// With no results, it is about the last search here.
    Report {
        results: Vec<PathBuf>,
        page: Option<PathBuf>,
    },
    Judge(Box<firstbad_judge::Options>),
    Lab(Box<firstbad_gen_history::Options>, CommandLine),
}
