//! Seeded property tests of the plain search and of the audit, against brute force.

mod audit;
mod graphs;
mod lines;
mod prior;
mod world;
