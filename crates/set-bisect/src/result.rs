//! The JSON result.

use firstbad_engine::{Ledger, Record};
use firstbad_results::{CulpritRole, Evidence, Excerpt, Role, SetCulprit, SetResult, SetRun};
use firstbad_search::Search;
use firstbad_search::sets::{Finding, Found, Probe, SetSearch, Subset};
use firstbad_verdict::RunVerdict;

use crate::subject::SetSubject;

/// All that is known when a search is over.
pub struct Runs<'a> {
    pub subject: &'a SetSubject<'a>,
    pub ledger: &'a Ledger<'a, SetSubject<'a>>,
    pub search: &'a SetSearch<'a>,
}

impl Runs<'_> {
    fn records(&self) -> &[Record<Probe>] {
        &self.ledger.records
    }

    fn place_of(&self, subset: &Subset) -> Option<usize> {
        self.ledger.place_of(&Probe { subset: subset.clone(), role: Role::Search })
    }

    /// The place of the run whose output says most about `finding`.
    pub fn witness(&self, finding: &Finding) -> Option<usize> {
        match finding {
            Finding::Changed(subset) | Finding::Lapsed(subset) => self
                .records()
                .iter()
                .rposition(|run| run.probe.subset == *subset && run.verdict != RunVerdict::Good),
            _ => self.place_of(finding.subset()?),
        }
    }

    pub fn result(&self, finding: &Finding) -> SetResult {
        let (items, records) = (self.subject.items, self.records());
        let mut result = SetResult {
            items: self.subject.all().count(),
            dropped: self.search.dropped().map(|item| items.culprit(item).name).collect(),
            source: items.source(),
            probe_count: records.len(),
            reused: self.ledger.reused(),
            runs: records.iter().map(|run| self.run(run)).collect(),
            ..SetResult::default()
        };
        result.status = Some(finding.status());
        if let Finding::Found(found) | Finding::Suspected(found) = finding {
            self.add_culprits(found, &mut result);
        }
        let cause = result.culprits.iter().find(|it| it.role == CulpritRole::Cause);
        let beside = cause.and_then(|cause| cause.run_without).map(|number| number - 1);
        let beside = beside.or(self.place_of(&self.subject.fixed));
        let excerpt = |is_good: bool| {
            let mut places = [self.witness(finding), beside].into_iter().flatten();
            let place = places.find(|&it| (records[it].verdict == RunVerdict::Good) == is_good)?;
            let (name, output) = (&result.runs[place].name, &records[place].judged.output);
            Some(Excerpt { name: name.clone(), output: output.clone() })
        };
        result.evidence = Evidence { good: excerpt(true), bad: excerpt(false) };
        result
    }

    fn add_culprits(&self, found: &Found, result: &mut SetResult) {
        let number = |subset: &Subset| self.place_of(subset).map(|place| place + 1);
        result.culprits = found.culprits.items().map(|item| self.culprit(found, item)).collect();
        (result.minimal, result.proved) = (found.is_minimal, found.ruling.is_convicted());
        (result.checks, result.culprits_run) =
            (Some(found.ruling.checks()), number(&found.failing));
        result.rest_run = found.rest.as_ref().and_then(number);
    }

    fn culprit(&self, found: &Found, item: usize) -> SetCulprit {
        let (mut culprit, records) = (self.subject.items.culprit(item), self.records());
        // Of a set that is still large, few can have been left out.
        let is_small = found.culprits.count() <= records.len();
        let without = is_small.then(|| self.place_of(&found.failing.without([item]))).flatten();
        let (Some(place), Some(failed)) = (without, self.place_of(&found.failing)) else {
            return culprit;
        };
        culprit.run_without = Some(place + 1);
        if records[place].verdict == RunVerdict::Good {
            culprit.role = CulpritRole::Cause;
        } else {
            let [own, _] = self.ledger.contrast([&records[place], &records[failed]]);
            culprit.failure_without = Some(own);
        }
        culprit
    }

    fn run(&self, record: &Record<Probe>) -> SetRun {
        let Probe { subset, role } = &record.probe;
        let probe = (self.subject.name(subset), self.subject.size(subset), *role);
        record.as_set_run(probe, || self.search.fails_otherwise(&record.probe))
    }
}
