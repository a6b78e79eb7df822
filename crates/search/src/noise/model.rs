//! The kinds of noise.

/// What a probe tells, and how the culprit changes that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Model {
    /// A test fails more often from the culprit on.
    Flaky,
    /// The same, with both failure rates given, each from 0 to 1. Enough data overrules them.
    KnownRates { good: f64, bad: f64 },
    /// The level of a number steps up or down.
    Metric,
}
