//! The proof, against simulated histories and loaders that mislead.

mod builds;
mod failures;
mod look_back;
mod misleading;
mod noise;
mod patches;
mod remembered;
mod repeats;
mod repository;
mod row_cells;
mod row_leads;
mod row_loader;
mod row_models;
mod row_sweeps;
mod rows;
mod workers;
