//! What a probe installs.

use firstbad_packages::Pin;
use firstbad_results::Role;
use firstbad_search::sets::Subset;

/// The old lock with some of the upgrades, and then with other releases of some packages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mix {
    pub upgrades: Subset,
    pub pins: Vec<Pin>,
}

#[derive(Clone, Debug)]
pub struct Probe {
    pub mix: Mix,
    /// Why it is asked. That is no part of what it is.
    pub role: Role,
}

impl PartialEq for Probe {
    fn eq(&self, other: &Self) -> bool {
        self.mix == other.mix
    }
}

impl From<Subset> for Mix {
    fn from(upgrades: Subset) -> Self {
        Self { upgrades, pins: Vec::new() }
    }
}

impl From<Mix> for Probe {
    fn from(mix: Mix) -> Self {
        Self { mix, role: Role::Search }
    }
}
