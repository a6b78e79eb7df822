//! Released items that have moved to the crates `search`, `table` and `words`.

/// Where a file's rows are. See [`firstbad_table`].
pub mod table {
    pub use firstbad_table::{
        Dialect, Encoding, Layout, Overrides, Place, Source, Table, Unfit, foreign_format,
    };
}

/// Which fragments to feed the loader, and what their verdicts mean. See [`firstbad_search::rows`].
pub mod search {
    use firstbad_cli::{Error, Result};
    use firstbad_search::Search;
    pub use firstbad_search::rows::pieces::{Pieces, pieces_of, rows_in};
    use firstbad_search::rows::{self, Question, RowSearch};
    pub use firstbad_search::rows::{Blame, Fragment, Minimized, Probe, Sets};
    pub use firstbad_words::rows::fragment as in_words;

    /// The loader and the file, as far as a search needs them.
    pub trait Bench {
        /// Runs probes until `search` wants no more.
        fn drive(&mut self, search: &mut impl Search<Probe = Probe>) -> Result<()>;

        /// Whether blank lines come before `row`, or at the end for the row after the last.
        fn has_blank_before(&self, row: usize) -> Result<bool>;

        /// The first row that has blank lines before it.
        fn first_after_blank(&self) -> Option<usize>;

        /// Whether the loader's complaint about a fragment quotes `row`.
        fn quotes_row(&self, failed: &Fragment, row: usize) -> Result<bool>;
    }

    #[derive(Clone, Copy, Debug)]
    pub struct Plan {
        pub rows: usize,
        pub windows: bool,
        pub confirm: bool,
        pub all: bool,
        pub minimize: bool,
        pub max_bad: usize,
    }

    #[derive(Debug, Default)]
    pub struct Findings {
        pub culprits: Vec<Blame>,
        /// No prefix loaded, so only a row from the middle speaks for the loader.
        pub no_prefix_loaded: bool,
        pub minimized: Option<Minimized>,
        /// The file without the culprits, and whether it loads.
        pub rest: Option<(Fragment, bool)>,
        /// Why the search ended without the answer that was asked for.
        pub stop: Option<Stop>,
    }

    #[derive(Debug)]
    pub enum Stop {
        /// The whole file loads.
        NoBadRow(Fragment),
        /// The whole file fails, and so does every smaller one.
        NotARow(Fragment),
        /// `failed` holds nothing that `passed` does not.
        Unstable {
            passed: Fragment,
            failed: Fragment,
        },
        Undecided(Fragment),
        Aborted(Error),
    }

    impl From<Error> for Stop {
        fn from(error: Error) -> Self {
            Self::Aborted(error)
        }
    }

    /// Runs a whole [`RowSearch`] on `bench`.
    pub fn investigate(bench: &mut impl Bench, sets: &Sets, plan: Plan) -> Findings {
        let mut options = rows::Options::default();
        Plan {
            rows: options.rows,
            windows: options.windows,
            confirm: options.confirm,
            all: options.all,
            minimize: options.minimize,
            max_bad: options.max_bad,
        } = plan;
        options.first_after_blank = bench.first_after_blank();
        let mut search = RowSearch::new(sets, options);
        let abort = drive(bench, &mut search).err().map(Stop::Aborted);
        let rows::Findings { culprits, no_prefix_loaded, minimized, rest, stop, .. } =
            search.into_findings();
        let stop = stop.and_then(|stop| match stop {
            rows::Stop::NoBadRow(whole) => Some(Stop::NoBadRow(whole)),
            rows::Stop::NotARow(whole) => Some(Stop::NotARow(whole)),
            rows::Stop::Unstable { passed, failed } => Some(Stop::Unstable { passed, failed }),
            rows::Stop::Undecided(fragment) => Some(Stop::Undecided(fragment)),
            _ => abort,
        });
        Findings { culprits, no_prefix_loaded, minimized, rest, stop }
    }

    fn drive(bench: &mut impl Bench, search: &mut RowSearch) -> Result<()> {
        loop {
            match search.question() {
                Some(Question::HasBlankBefore(row)) => search.answer(bench.has_blank_before(row)?),
                Some(Question::Quotes(failed, row)) => {
                    search.answer(bench.quotes_row(&failed, row)?)
                }
                Some(_) => search.answer(false),
                None => {
                    bench.drive(search)?;
                    if !search.advance() && search.question().is_none() {
                        return Ok(());
                    }
                }
            }
        }
    }
}
