//! The proof, against simulated histories and loaders that mislead.

mod builds;
mod failures;
mod noise;
mod repository;
mod rows;
mod workers;
