//! A [`Case`](firstbad_results::Case) in words. The terminal and the reports both use them.

mod answer;
mod conclusion;
pub mod cost;
pub mod history;
mod names;
mod next_step;
mod numbers;
mod proof;
pub mod rows;
pub mod sets;
mod terminal;
mod text;
mod title;
mod unit;
pub mod upgrades;
pub mod verify;

pub use answer::{Answer, quoted_reason};
pub use conclusion::{Risk, answer, risk};
pub use history::{Reasons, Stop};
pub use names::{FEW, MOST_NAMES, listed, short, titled};
pub use next_step::NextStep;
pub use numbers::{chance, chance_against, percent};
pub use proof::proof;
pub use terminal::summary;
pub use text::{Span, Text, clipped, code};
pub use title::{SUBJECT_CHARS, title};
pub use unit::Unit;
