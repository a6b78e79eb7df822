//! The document as Markdown and as HTML.

mod html;
mod markdown;
mod svg;

pub use html::html;
pub use markdown::markdown;
