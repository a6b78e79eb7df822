//! Lock files as graphs, their mixes, and the package managers that install them.

mod changes;
mod ecosystem;
mod lock;
mod manager;
mod managers;
mod messages;
mod project;
mod site;
mod upgrades;

pub use changes::Change;
pub use ecosystem::Ecosystem;
pub use lock::{Lock, Pin};
pub use manager::{Installed, Manager, Upstream};
pub use managers::{HASH, without_hashes};
pub use messages::PackageError;
pub use project::{Project, is_requirements, locks_near};
pub use site::{Laid, Site};
pub use upgrades::Upgrades;
