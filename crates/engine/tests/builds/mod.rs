//! Builds that a function judges.

use std::path::Path;

use firstbad_engine::{Identity, Judged, Subject, Ticket};
use firstbad_search::Graph;
use firstbad_search::bisect::{self, Bisect};
use firstbad_verdict::{Result, Verdict};

/// Numbered builds, judged by a function.
pub struct Builds<F> {
    pub judge: F,
    pub name: &'static str,
}

pub type Plain = Builds<fn(usize, &Ticket) -> Result<Judged>>;

/// Bad from build 6 on.
pub const BUILDS: Plain = Builds { judge: |build, _| Ok(truth(build)), name: "builds" };

pub fn truth(build: usize) -> Judged {
    let verdict = if build < 6 { Verdict::Good } else { Verdict::Bad };
    let output = format!("build {build}");
    Judged { printed: output.clone(), output, ..Judged::new(verdict, "so it is") }
}

impl<F: Fn(usize, &Ticket) -> Result<Judged> + Sync> Subject for Builds<F> {
    type Probe = usize;
    type Slot = ();

    fn slot(&self, _: &Path) {}

    fn run(&self, (): &mut (), &build: &usize, ticket: &Ticket) -> Result<Judged> {
        (self.judge)(build, ticket)
    }

    fn label(&self, build: &usize) -> String {
        format!("b{build}")
    }

    fn key(&self, build: &usize) -> String {
        build.to_string()
    }

    fn probe_of(&self, key: &str) -> Option<usize> {
        key.parse().ok()
    }

    fn identity(&self) -> Result<Identity> {
        let mut identity = Identity::default();
        identity.add("the name", self.name);
        Ok(identity)
    }
}

pub fn bisect(graph: &Graph) -> Bisect<'_> {
    Bisect::new(graph, bisect::Options::default())
}
