//! How to search a set.

/// The default asks one probe at a time, takes any failure, and trusts each verdict.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub jobs: usize,
    /// Whether a subset must fail as all the items do.
    pub compares_failures: bool,
    /// Whether to check that the test still works, and what the items do without the causes.
    pub prove: bool,
    /// Whether to repeat each run that the answer rests on.
    pub confirm: bool,
    /// The time that repeats of those runs may take anyway, if there are several causes.
    pub repeat_seconds: f64,
    /// Whether the runs of earlier sittings only steer. Those that the answer rests on are repeated,
    /// and the first that comes out otherwise ends the search.
    pub doubts_the_past: bool,
}
