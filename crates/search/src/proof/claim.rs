//! The seam between a search and its proof. A search ends in a claim, and a proof rules on that.

use firstbad_results::Checks;

/// This fails, those pass, and the difference between them is to blame.
pub(crate) struct Claim<Probe> {
    pub fails: Probe,
    /// A commit's parents, the culprits with each left out, or the rows before a row.
    pub passes: Vec<Probe>,
}

/// What a proof makes of a claim, with how each check went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// Every check that applies was made, and held.
    Convicted(Checks),
    /// One failed, or was not made.
    Suspected(Checks),
}

impl Ruling {
    /// Whether a result may say `proved`.
    pub fn is_convicted(self) -> bool {
        matches!(self, Self::Convicted(_))
    }

    pub fn checks(self) -> Checks {
        let (Self::Convicted(checks) | Self::Suspected(checks)) = self;
        checks
    }
}

pub(crate) trait Prove {
    type Probe;

    /// How the checks of `claim` have gone so far.
    fn checks(&self, claim: &Claim<Self::Probe>) -> Checks;

    fn rule(&self, claim: &Claim<Self::Probe>) -> Ruling {
        let checks = self.checks(claim);
        if checks.prove() { Ruling::Convicted(checks) } else { Ruling::Suspected(checks) }
    }
}
