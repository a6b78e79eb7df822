//! Which builds are likelier than others. That orders the probes, and never counts as proof.
//!
//! ```
//! use firstbad_search::bisect::{Bisect, Options};
//! use firstbad_search::prior::{Guided, Prior};
//! use firstbad_search::{Graph, Search};
//!
//! let graph = Graph::line(64);
//! let weights: Vec<f64> = (0..64).map(|build| f64::from(build == 41)).collect();
//! let mut search = Bisect::new(&graph, Options { lazy_ends: true, ..Options::default() });
//! search.follow(Prior::new(&graph, &weights));
//! assert_eq!(search.next(&[], 2), [40, 41]);
//! ```

mod changes;
mod focus;
mod ranking;
mod rehearsal;
mod weights;
mod words;

pub use changes::{Changes, Ranking};
pub use focus::Focus;
pub(crate) use ranking::weights as fits;
pub use weights::{Guided, Prior};
pub use words::Words;
