//! Files with a record on each line, unless it is quoted: CSV and its kin, and JSON Lines.

mod footer;
mod header;
mod layout;
mod records;
mod sample;
mod scanner;
mod table;

pub(crate) use layout::{Layout, has_json_lines_name, is_json_lines};
use scanner::Dialect;
pub use table::Table;
