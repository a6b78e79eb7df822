//! The document as Markdown and as HTML.

mod html;
mod inline;
mod markdown;

pub use html::html;
pub use markdown::{issue, markdown};
