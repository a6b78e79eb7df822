//! The search of a set: what its items are called, its answer, and why there is none.

mod answer;
mod line;
mod nouns;
mod reasons;

pub use answer::{answer, causes_first};
pub use line::{line, particulars, proof, role, status};
pub use nouns::Nouns;
pub use reasons::{Passing, reason, warnings};
