//! How to search a set.

/// The default asks one probe at a time, takes any failure, and trusts each verdict.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub jobs: usize,
    /// Whether a subset must fail as all the items do.
    pub compares_failures: bool,
    /// Whether only experiments convict.
    pub prove: bool,
    /// Whether to repeat each run that the answer rests on.
    pub confirm: bool,
    /// The spare time, in which the experiments are repeated anyway.
    pub repeat_seconds: f64,
    /// Whether the runs of earlier sittings only steer. Those that the answer rests on are repeated,
    /// and the first that comes out otherwise ends the search.
    pub doubts_the_past: bool,
}
