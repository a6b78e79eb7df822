//! The two tables of orders.

use std::io::{self, Write};

use fastrand::Rng;

const REFERENCE_ROWS: usize = 300;
const ITEMS: [&str; 8] =
    ["bolt", "bracket", "cable", "gasket", "hinge", "pulley", "rivet", "valve"];
const DAYS_IN_MONTH: [u32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/// Writes `ref.csv`, and gives its right total in cents.
pub fn reference(out: &mut dyn Write) -> io::Result<u64> {
    orders(out, Rng::with_seed(1), REFERENCE_ROWS, None)
}

/// Writes `rows.csv`.
pub fn import(out: &mut dyn Write, rows: usize, bad_row: usize) -> io::Result<()> {
    orders(out, Rng::with_seed(2), rows, Some(bad_row)).map(drop)
}

/// The bad row looks like any other, but is dated 29 February of a common year.
fn orders(out: &mut dyn Write, mut rng: Rng, rows: usize, bad: Option<usize>) -> io::Result<u64> {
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
    Ok(total)
}
