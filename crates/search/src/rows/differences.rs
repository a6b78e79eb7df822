//! Which of a file's differences from a good one break the load.

use firstbad_verdict::Result;

use super::Load;
use crate::minimiser::Minimiser;

/// Loads the file with these differences undone.
pub type Undoes<'a> = &'a mut dyn FnMut(&[usize]) -> Result<Load>;

/// The fewest of the `suspects`, the likeliest of which come first, that must be undone for the file
/// to load. Each comes with how the file fails when only the others are, and one of them fails as
/// the file does. There are none unless the experiments show all that.
pub fn culprits(suspects: &[usize], undoes: Undoes) -> Result<Vec<(usize, Load)>> {
    if suspects.is_empty() || undoes(suspects)? != Load::Passes {
        return Ok(Vec::new());
    }
    let mut minimiser = Minimiser::new(suspects.len());
    let kept = |it: &Minimiser| Vec::from_iter(it.kept.iter().map(|place| suspects[*place]));
    while let Some(prefix) = minimiser.next() {
        let loads = undoes(&[&suspects[..prefix], &kept(&minimiser)].concat())? == Load::Passes;
        minimiser.learn(prefix, loads);
    }
    let (mut all, mut steps) = (kept(&minimiser), Vec::new());
    while let Some(&suspect) = all.get(steps.len()) {
        let others = Vec::from_iter(all.iter().copied().filter(|it| *it != suspect));
        match undoes(&others)? {
            Load::Unknown => return Ok(Vec::new()),
            Load::Passes => (all, steps) = (others, Vec::new()),
            failure => steps.push((suspect, failure)),
        }
    }
    // A last pass shows that the loader still works.
    let holds = steps.iter().any(|it| it.1 == Load::Fails) && undoes(&all)? == Load::Passes;
    Ok(if holds { steps } else { Vec::new() })
}
