//! What `verify` saw.

use firstbad_results::{Run, VerifyStatus};
use firstbad_verdict::text::count;
use firstbad_words::check::fate;
use firstbad_words::{quoted_reason, text};

use crate::document::Block;
use crate::findings::{Check, Findings, Relation};
use crate::picture::{Axis, Picture, Shape, stretch};

pub fn blocks(findings: &Findings, check: &Check) -> Vec<Block> {
    let (result, fate, noun) = (check.result, fate(check.status), findings.names.noun());
    let mut blocks = vec![Block::Heading("The cross-check")];
    if !check.is_related() {
        let said = text!("The result of verify {}, so it is not used here.", check.mismatch());
        blocks.push(Block::Paragraph(said));
        return blocks;
    }
    let checked = count(result.checked, noun);
    let mut said = text!("Verify does not bisect: it ran {}, once each.", checked);
    let boundary = result.boundary.as_deref().map(|name| findings.names.code(name));
    said.add(match (check.relation, boundary) {
        (Relation::OtherBoundary, Some(boundary)) => {
            text!("It checked {}, which is not the search's answer; that one {}.", boundary, fate)
        }
        (_, Some(boundary)) => text!("The boundary at {} {}.", boundary, fate),
        _ if result.origin.format == 0 => {
            text!("The boundary that it was given, which its result does not name, {}.", fate)
        }
        _ => text!("It found no boundary to check."),
    });
    if check.status == VerifyStatus::Holds {
        said.add(text!("No {noun} before it was seen bad, and none after it good."));
    }
    said.add(quoted_reason(result.reason.as_deref()));
    if result.reused > 0 {
        let reused = count(result.reused, "verdict");
        said.add(text!("It took {} from the journal, without a new run.", reused));
    }
    blocks.push(Block::Paragraph(said));
    blocks.extend(strip(findings, check));
    blocks
}

fn strip(findings: &Findings, check: &Check) -> Option<Block> {
    let (runs, history) = (&check.result.runs, check.result.history.as_ref()?);
    let seen = runs.iter().map(|run| run.position.saturating_add(1)).max()?;
    let searched = findings.search.as_ref().and_then(|search| search.builds);
    let at = |run: &Run| stretch(run.position, run.position);
    let boundary = runs.iter().find(|run| Some(&run.name) == check.result.boundary.as_ref());
    let label = |name: &str| findings.names.code(name).plain();
    let axis = Axis {
        length: if check.builds().is_some() { seen } else { seen.max(searched?) },
        first: history.older.first().map(|name| label(name)).unwrap_or_default(),
        last: label(&history.newer),
        pointer: boundary.map(|run| (at(run), label(&run.name))),
    };
    let caption = text!("The {}s, oldest first, as verify saw them.", findings.names.noun());
    let shape = Shape::Strip(runs.iter().map(|run| (at(run), run.verdict)).collect());
    Some(Block::Picture(Picture { caption, axis, shape }))
}
