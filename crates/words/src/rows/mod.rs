//! What the search of a file came to.

mod answer;
mod culprits;
mod fragment;
mod line;
mod reasons;

pub use answer::{FEW, answer, numbers};
pub use culprits::{
    blamed, blanks, ends_with_blank, has_pattern, is_blank_line, only_blanks, status_of,
};
pub use fragment::fragment;
pub use line::{line, next_step, particulars};
pub use reasons::{Cause, reason};
