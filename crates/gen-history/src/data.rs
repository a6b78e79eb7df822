//! The two tables of orders.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use fastrand::Rng;

const ITEMS: [&str; 8] =
    ["bolt", "bracket", "cable", "gasket", "hinge", "pulley", "rivet", "valve"];
const DAYS_IN_MONTH: [u32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/// Writes one, and gives its right total in cents.
/// The bad row looks like any other, but is dated 29 February of a common year.
pub fn orders(path: &Path, seed: u64, rows: usize, bad: Option<usize>) -> io::Result<u64> {
    let (mut out, mut rng) = (BufWriter::new(File::create(path)?), Rng::with_seed(seed));
    writeln!(out, "order,date,item,quantity,price")?;
    let mut total = 0;
    for row in 1..=rows {
        let month = rng.u32(1..=12);
        let day = rng.u32(1..=DAYS_IN_MONTH[month as usize - 1]);
        let (month, day) = if bad == Some(row) { (2, 29) } else { (month, day) };
        let item = ITEMS[rng.u32(..ITEMS.len() as u32) as usize];
        let (quantity, cents) = (rng.u64(1..=12), rng.u64(100..=9999));
        let (order, whole, part) = (70_000 + row, cents / 100, cents % 100);
        writeln!(out, "{order},2023-{month:02}-{day:02},{item},{quantity},{whole}.{part:02}")?;
        total += quantity * cents;
    }
    out.flush().and(Ok(total))
}
