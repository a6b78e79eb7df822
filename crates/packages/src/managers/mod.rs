//! One module for each manager, and one for what those of a language share.

mod cargo;
mod cargo_index;
mod cargo_manifest;
mod node;
mod npm;
mod pip;
mod pnpm;
mod poetry;
pub mod python;
mod tables;
mod uv;

pub use cargo::Cargo;
pub use npm::Npm;
pub use pip::{HASH, Pip, without_hashes};
pub use pnpm::Pnpm;
pub use poetry::Poetry;
pub use uv::Uv;
