//! Where a file's rows are, and fragments that are made of its own bytes.

mod archive;
mod ascii;
mod cells;
mod cursor;
mod data;
mod dataset;
mod delimited;
mod folder;
mod foreign;
mod groups;
mod index;
mod input;
mod json;
mod kind;
mod lines;
mod outline;
mod packing;
mod part;
mod records;
mod sheet;
mod sink;
mod sql;
mod tags;
mod view;
mod xml;

pub use cells::{Cell, Comparison};
pub use cursor::{Encoding, Source};
pub use dataset::Dataset;
pub use delimited::{Dialect, Layout, Overrides, Table, Unfit};
pub use foreign::foreign_format;
pub use input::Input;
pub use kind::{Kind, Reading};
pub use part::Unread;
pub use records::{About, Place};
pub use view::View;
