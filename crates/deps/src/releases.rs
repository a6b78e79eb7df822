//! The first bad release of a package.

use firstbad_packages::{Change, PackageError, Pin};
use firstbad_results::{Role, Upgrade};
use firstbad_search::Graph;
use firstbad_search::bisect::{self, Finding, Proof, Rigour};
use firstbad_search::sets::Options;
use firstbad_verdict::Result;

use crate::mix::{Mix, Probe};
use crate::stage::{Halt, OnMixes, Stage, passes};
use crate::subject::MixSubject;

/// Packages break, mend and break again, so these releases before the new one are run first.
const STEPS_BACK: [usize; 3] = [1, 2, 4];

/// Two mixes, of which one passes and one fails, and the packages that are blamed for that.
#[derive(Clone)]
pub struct Step {
    /// Several only if they move together.
    pub packages: Vec<(String, Upgrade)>,
    pub good: Mix,
    pub bad: Mix,
    /// Why the release is not known, if it is not.
    pub obstacle: Option<String>,
    /// A mix that did not do the same each time.
    pub unstable: Option<Mix>,
}

/// Those of the package in `mix` after the first of `ends`, and before the second. The registry must
/// list one as early as `lowest`, or some setting of the user's may be hiding the others.
pub fn between(
    subject: &MixSubject,
    mix: &Mix,
    name: &str,
    ends: [&str; 2],
    lowest: &str,
) -> Result<Vec<String>> {
    let (manager, site) = (subject.manager(), &subject.site());
    let compare = |one, other| subject.ecosystem().compare(one, other);
    if compare(ends[0], ends[1]).is_none() {
        return Ok(Vec::new());
    }
    let pin = Pin { name: name.into(), from: lowest.into(), to: ends[1].into() };
    let releases = manager.releases(site, &*subject.lock_of(mix, site)?, &pin)?;
    match releases
        .iter()
        .any(|it| [lowest, ends[1]].iter().all(|end| compare(it, end).is_some_and(|it| it.is_le())))
    {
        true => Ok(subject.ecosystem().between(releases, ends)),
        false => Err(PackageError::NoReleases { name: name.into(), lowest: lowest.into() }.into()),
    }
}

/// `mix`, with the release `to` in place of the new one of each of these packages.
pub fn pinned(mix: &Mix, changes: &[Change], to: &str) -> Mix {
    let pin =
        |it: &Change| Some(Pin { name: it.name.clone(), from: it.new.clone()?, to: to.into() });
    Mix {
        pins: mix.pins.iter().cloned().chain(changes.iter().filter_map(pin)).collect(),
        ..mix.clone()
    }
}

impl Step {
    pub fn is_exact(&self) -> bool {
        self.packages.iter().all(|it| it.1.is_exact())
    }

    /// Lays the blame on `changes` between two releases. `between` are those in the middle, if known.
    pub fn blame(
        &mut self,
        changes: &[Change],
        ends: Option<[&str; 2]>,
        between: Option<Vec<String>>,
    ) {
        let package = |Change { name, old, new }: &Change| {
            let [last_good, first_bad] =
                ends.map_or([old.clone(), new.clone()], |it| it.map(|it| Some(it.into())));
            let (old, new, between) = (old.clone(), new.clone(), between.clone());
            (
                name.clone(),
                Upgrade { old, new, last_good, first_bad, between, ..Upgrade::default() },
            )
        };
        self.packages = changes.iter().map(package).collect();
    }

    /// Narrows it, where its good side has the release `from` of these packages.
    pub fn bisect(
        &mut self,
        engine: &mut OnMixes,
        way: Options,
        changes: &[Change],
        from: &str,
    ) -> Result<(), Halt> {
        let (name, new) = (&changes[0].name, changes[0].new.as_deref().unwrap_or_default());
        self.blame(changes, Some([from, new]), None);
        let releases = between(engine.subject, &self.bad, name, [from, new], from).map_err(Err)?;
        let mut line = vec![(from, self.good.clone()), (new, self.bad.clone())];
        line.splice(1..1, releases.iter().map(|it| (&**it, pinned(&self.bad, changes, it))));
        if releases.is_empty() && self.good.pins.is_empty() {
            // That is the very step which convicted the upgrade.
            self.blame(changes, Some([from, new]), Some(releases));
            return Ok(());
        }
        for at in STEPS_BACK.map(|back| (line.len() - 1).saturating_sub(back)) {
            if passes(engine, &line[at].1, Role::Search)? {
                line.drain(..at);
                break;
            }
        }
        let rigour = Rigour::of(way.prove, way.compares_failures);
        let (graph, options) = (
            Graph::line(line.len()),
            bisect::Options { confirm: way.confirm, ..Default::default() },
        );
        let search = &mut Proof::new(&graph, options, rigour);
        let outward = &|it: &bisect::Probe| line[it.build].1.clone().into();
        let inward = &|it: &Probe| line.iter().position(|(_, mix)| *mix == it.mix).map(Into::into);
        let ran = Stage { search, outward, inward }.run(engine);
        let (ends, is_found) = match search.proven().finding {
            Finding::Found { culprit, last_good } => ([last_good, Some(culprit)], true),
            Finding::Range(sides) => ([sides.last_good, sides.first_bad], false),
            Finding::Unstable(bisect::Unstable::Changed { build, .. }) => {
                self.unstable = Some(line[build].1.clone());
                ([None; 2], false)
            }
            _ => ([None; 2], false),
        };
        let [good, bad] = [ends[0].unwrap_or(0), ends[1].unwrap_or(line.len() - 1)];
        let between =
            Vec::from_iter(line.iter().take(bad).skip(good + 1).map(|it| it.0.to_owned()));
        self.blame(
            changes,
            Some([line[good].0, line[bad].0]),
            (is_found || !between.is_empty()).then_some(between),
        );
        (self.good, self.bad) = (line[good].1.clone(), line[bad].1.clone());
        ran
    }
}
