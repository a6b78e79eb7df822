//! The history, the judge and the boundary.

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub testbed: firstbad_harness::Options,
    /// By default, the earliest bad build that follows a good one.
    pub boundary: Option<String>,
}

impl Options {
    pub fn new(testbed: firstbad_harness::Options) -> Self {
        Self { testbed, boundary: None }
    }
}
