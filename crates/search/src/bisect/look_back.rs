//! The search for a good build, in a history that has no good end.
//!
//! Builds go by their distance from the bad end, along first parents.

use super::state::Bisect;
use crate::Verdict;
use crate::math::distinct;

/// Each step goes this many times as far back. Doubling would take half as many probes again to
/// reach a good build, and save only one in the halving after it.
const GROWTH: usize = 4;
/// After this many steps without a verdict, it is likelier that old builds cannot run the test at
/// all than that each happens to be broken.
const MOST_STEPS_SKIPPED: usize = 2;
/// So near the oldest failure, every build is tried before the search gives up.
const NEAR: usize = 8;

impl Bisect<'_> {
    pub(super) fn is_looking_back(&self) -> bool {
        self.graph.looks_back() && self.newest_good.is_none()
    }

    /// The build that is asked before the look-back, and whose failure says nothing of later ones.
    pub(super) fn tried_first(&self) -> Option<usize> {
        self.main_line.last().copied().filter(|_| self.tries_oldest_first && self.is_looking_back())
    }

    /// The builds worth asking, the best first.
    pub(super) fn look_back(&self) -> Vec<usize> {
        let line = &self.main_line;
        let verdict = |distance: usize| self.verdicts[line[distance]];
        let asked = self.asked.iter().flat_map(|build| line.binary_search_by(|it| build.cmp(it)));
        let mut asked = distinct(asked);
        let has_failed =
            |&it: &usize| verdict(it) == Some(Verdict::Bad) && Some(line[it]) != self.tried_first();
        let failed = asked.iter().copied().rfind(has_failed).unwrap_or(0);
        asked.retain(|&it| it > failed && verdict(it) == Some(Verdict::Unknown));
        let skipped = asked;

        let last = line.len() - 1;
        let steps = std::iter::successors(Some(GROWTH), |step| step.checked_mul(GROWTH));
        let mut steps: Vec<_> = steps.take_while(|&step| step < last).chain([last]).collect();
        steps.retain(|&step| step > failed);
        let is_stuck = steps.iter().filter(|it| skipped.contains(it)).count() >= MOST_STEPS_SKIPPED;
        let after_skipped = Vec::from_iter(skipped.first().map(|&first| failed.midpoint(first)));
        let order = if is_stuck { [after_skipped, steps] } else { [steps, after_skipped] };

        let between = skipped.windows(2).filter_map(|pair| {
            let [near, far] = [pair[0] - failed, pair[1] - failed];
            (far > 2 * near || far <= NEAR).then(|| failed + (near * far).isqrt().max(near + 1))
        });
        let mut builds = Vec::new();
        for build in order.concat().into_iter().chain(between).map(|distance| line[distance]) {
            if self.is_askable(build) && self.is_open(build) && !builds.contains(&build) {
                builds.push(build);
            }
        }
        builds
    }
}
