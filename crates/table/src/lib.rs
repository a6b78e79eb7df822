//! Where a file's rows are, and fragments that are made of its own bytes.

mod cursor;
mod footer;
mod foreign;
mod fragments;
mod header;
mod input;
mod layout;
mod sample;
mod scanner;
mod table;

pub use cursor::{Encoding, Source};
pub use foreign::foreign_format;
pub use input::{Data, Input};
pub use layout::{Layout, Overrides};
pub use scanner::Dialect;
pub use table::{Place, Table, Unfit};
