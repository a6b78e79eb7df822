//! Luck that is fixed at build time, such as code layout. Repeats agree with each other, so the
//! model takes one lucky build for proof of a step. The tests of scatter check the limits.

use super::trials::Sample;
use crate::middle_pair;

const FEWEST_REPEATS: usize = 2;
const FEWEST_BUILDS: usize = 4;
/// Builds scatter if neighbours usually differ this many times more than nearly all repeats do.
const SCATTERED: f64 = 4.0;
/// Among builds that scatter, a step must be this many times their usual difference.
const CLEAR_STEP: f64 = 4.0;

/// The usual difference between builds on one side, if it leaves the step between the sides in
/// doubt. `changed` says on which side each sample lies.
pub fn hiding_the_step(samples: &[Sample], changed: &[bool]) -> Option<f64> {
    let gaps = |values: &[f64]| Vec::from_iter(values.windows(2).map(|v| (v[1] - v[0]).abs()));
    let median = |values: &[f64]| middle_pair(values).map(|[_, upper]| upper);
    let mut repeats: Vec<f64> = samples.iter().flat_map(|sample| gaps(&sample.values)).collect();
    if repeats.len() < FEWEST_REPEATS || samples.len() < FEWEST_BUILDS {
        return None;
    }
    let [before, after] = [false, true].map(|side| {
        let own = samples.iter().zip(changed).filter(|&(_, &changed)| changed == side);
        Vec::from_iter(own.filter_map(|(sample, _)| median(&sample.values)))
    });
    let between = median(&[gaps(&before), gaps(&after)].concat())?;
    let step = (median(&after)? - median(&before)?).abs();
    repeats.sort_by(f64::total_cmp);
    let scatters = between > SCATTERED * repeats[(repeats.len() as f64 * 0.9) as usize];
    (scatters && step < CLEAR_STEP * between).then_some(between)
}
