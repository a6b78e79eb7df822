//! The answer, the reason and the next step, in words. The terminal and the report both use them.

mod answer;
pub mod check;
pub mod history;
mod names;
pub mod numbers;
pub mod prior;
pub mod proof;
mod reasons;
pub mod rows;
pub mod sets;
mod text;
mod view;

pub use answer::{Answer, NextStep, Risk, quoted_reason};
pub use names::{MOST_NAMES, Names};
pub use reasons::{Reasons, Stop};
pub use text::{Span, Text, clipped, code};
pub use view::SearchView;
