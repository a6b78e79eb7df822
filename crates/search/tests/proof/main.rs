//! The proof, against simulated histories and loaders that mislead.

mod builds;
mod failures;
mod hearsay;
mod look_back;
mod noise;
mod repeats;
mod repository;
mod rows;
mod workers;
