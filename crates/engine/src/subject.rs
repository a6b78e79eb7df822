//! What a search is made on: builds, fragments of a file, or subsets.

use std::path::Path;

use firstbad_verdict::Result;

use crate::{Identity, Judged, Ticket, WorkTree};

/// Turns what a search asks for into a verdict.
pub trait Subject: Sync {
    type Probe: Clone + PartialEq + Send;
    /// What one worker keeps between its probes, such as a checkout.
    type Slot: Send;

    /// The slot of a new worker, which has the empty `directory` to itself.
    fn slot(&self, directory: &Path) -> Self::Slot;

    /// Prepares and runs one probe. After a failed launch, it is called again.
    fn run(&self, slot: &mut Self::Slot, probe: &Self::Probe, ticket: &Ticket) -> Result<Judged>;

    /// Whether it is the user's whole, which shows what the failure is.
    fn shows_the_failure(&self, _probe: &Self::Probe) -> bool {
        false
    }

    /// That probe, where a search may end without it.
    fn whole(&self) -> Option<Self::Probe> {
        None
    }

    /// The user's tree, if probes run in copies of it.
    fn work_tree(&self) -> Option<&WorkTree> {
        None
    }

    /// Whether it is best run in the copy that stays at the user's whole.
    fn stays(&self, _probe: &Self::Probe) -> bool {
        false
    }

    /// Whether little is to be built on the way from one to the other.
    fn are_neighbours(&self, _one: &Self::Probe, _other: &Self::Probe) -> bool {
        true
    }

    /// The probe's name for people.
    fn label(&self, probe: &Self::Probe) -> String;

    /// What else says which it is, such as a commit's subject.
    fn title(&self, _probe: &Self::Probe) -> Option<String> {
        None
    }

    /// The probe's name in a journal, and the way back from it.
    fn key(&self, probe: &Self::Probe) -> String;
    fn probe_of(&self, key: &str) -> Option<Self::Probe>;

    /// What the probe is made of just now, where its key and the identity do not vouch for that.
    /// An empty one says that it has no files.
    fn stamp(&self, _probe: &Self::Probe) -> Option<String> {
        None
    }

    /// What a journal must have been made for.
    fn identity(&self) -> Result<Identity>;
}
