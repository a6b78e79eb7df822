//! What the search of a file came to.

mod answer;

mod culprits;
mod fields;
mod fragment;
mod line;
mod reasons;

pub use answer::{FEW, answer, numbers};

pub use culprits::{
    blamed, blanks, ends_with_blank, has_pattern, is_blank_line, only_blanks, status_of,
};
pub use fields::fields;
pub use fragment::fragment;
pub use line::{line, moved_line, next_step, particulars};
pub use reasons::{Around, Cause, reason};
