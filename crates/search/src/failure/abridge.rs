//! Shortens a run's output without losing why it failed.
//!
//! Some runners print a failure where it happens, and then pages about the tests that pass. By their
//! ends alone, all their failures would be alike.

use super::lines::is_frame;
use super::statement::{Weight, statements};

/// A line that stands for what was left out.
const GAP: &str = "[…]\n";
const KEPT_BYTES: usize = 4096;
/// Output of this size has probably lost its start.
const CUT_BYTES: usize = 4000;
/// How much of what is kept may go to complaints from before the end.
const COMPLAINT_BYTES: usize = 1536;
const LONGEST_COMPLAINT: usize = 300;
/// Of a stack in long output, so many frames are kept. More would push its error out.
const MOST_FRAMES: usize = 8;

/// The end of `output`, after the last complaints that came before it. A line `[…]` parts the two,
/// and another comes first if there were more complaints. It is at most 4 KiB.
pub fn abridge(output: &str) -> String {
    let mut depth = 0;
    let is_kept = |line: &&str| {
        depth = if output.len() > KEPT_BYTES && is_frame(line.trim_end()) { depth + 1 } else { 0 };
        depth <= MOST_FRAMES
    };
    let output = &String::from_iter(output.split_inclusive('\n').filter(is_kept)).into_bytes();
    let end = |bytes: usize| output.len().saturating_sub(bytes);
    let text = |range| String::from_utf8_lossy(&output[range]);
    let plain = text(end(KEPT_BYTES)..output.len()).into_owned();
    let rest = &output[end(KEPT_BYTES - COMPLAINT_BYTES)..];
    let line_end = rest.trim_ascii_end().iter().position(|&byte| byte == b'\n');
    let Some(line_end) = line_end.filter(|_| output.len() > KEPT_BYTES) else { return plain };
    let cut = end(rest.len()) + line_end + 1;

    let earlier = statements(&text(0..cut), "", None);
    let complaints = earlier.iter().rev().filter(|it| it.weight == Weight::Complaint);
    let mut lines = vec![GAP.to_owned()];
    let mut room = COMPLAINT_BYTES - 2 * GAP.len();
    for complaint in complaints {
        let line = String::from_iter(complaint.line.chars().take(LONGEST_COMPLAINT)) + "\n";
        if lines.contains(&line) {
            continue;
        } else if line.len() > room {
            lines.push(GAP.to_owned());
            break;
        }
        room -= line.len();
        lines.push(line);
    }
    if lines.iter().all(|line| line == GAP || plain.contains(line.trim_end())) {
        return plain;
    }
    lines.into_iter().rev().collect::<String>() + &text(cut..output.len())
}

/// Whether `kept` may have lost complaints, from its first line back.
pub fn has_lost_its_start(kept: &str) -> bool {
    kept.starts_with(GAP) || kept.len() >= CUT_BYTES && !kept.contains(GAP)
}
