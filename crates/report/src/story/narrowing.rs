//! The probes of every result.

use super::{check, noise, row_steps, set_steps, steps};
use crate::document::Block;
use crate::findings::Findings;

pub fn blocks(findings: &Findings) -> Vec<Block> {
    let mut blocks = Vec::new();
    if let Some(search) = &findings.search {
        let tell = if search.is_noisy() { noise::blocks } else { steps::blocks };
        blocks.extend(tell(search));
    }
    blocks.extend(findings.check.iter().flat_map(|check| check::blocks(findings, check)));
    blocks.extend(findings.set.into_iter().flat_map(set_steps::blocks));
    blocks.extend(findings.rows.into_iter().flat_map(row_steps::blocks));
    blocks
}
