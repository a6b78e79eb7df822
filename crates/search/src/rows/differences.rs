//! Which of a file's differences from a good one break the load.

use firstbad_verdict::Result;

use super::Load;
use super::tables::without;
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
    let loads = |undone: &[usize]| undoes(undone).map(|it| it == Load::Passes);
    let mut all = Minimiser::new(suspects.len()).run(suspects, usize::MAX, loads)?;
    let mut steps = Vec::new();
    while let Some(&suspect) = all.get(steps.len()) {
        let others = without(&all, &[suspect]);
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
