//! The source of each build. Every release rewrites something, so no one difference stands out.

use fastrand::Rng;

use crate::lab::{Build, draw};

const RIGHT_CENTS: [&str; 3] = [
    "return round(float(price) * 100)",
    "return int(float(price) * 100 + 0.5)",
    "whole, _, part = price.partition(\".\")\n    return int(whole + part.ljust(2, \"0\"))",
];
/// 19.99 * 100 is a little under 1999, so cutting off the fraction loses a cent.
const WRONG_CENTS: [&str; 3] = [
    "return int(float(price) * 100)",
    "return int(100 * float(price))",
    "amount = float(price)\n    return int(amount * 100)",
];
const TOTALS: [&str; 3] = [
    "return sum(int(ROW[\"quantity\"]) * cents(ROW[\"price\"]) for ROW in table)",
    "amounts = [cents(ROW[\"price\"]) * int(ROW[\"quantity\"]) for ROW in table]\n    \
     return sum(amounts)",
    "result = 0\n    for ROW in table:\n        \
     result += int(ROW[\"quantity\"]) * cents(ROW[\"price\"])\n    return result",
];
const ROW_NAMES: [&str; 4] = ["row", "order", "sale", "entry"];
/// Modules that the build imports, and that were left out of it.
const MISSING_MODULES: [&str; 3] = ["order_schema", "tax_tables", "price_feed"];

pub fn source(number: usize, build: Build) -> String {
    let mut rng = Rng::with_seed(number as u64);
    let mut pick = |choices: &[&'static str]| choices[draw(&mut rng, 0..choices.len())];
    let cents = pick(if build.has_bug { &WRONG_CENTS } else { &RIGHT_CENTS });
    let total = pick(&TOTALS).replace("ROW", pick(&ROW_NAMES));
    let (import, check) = if build.starts {
        Default::default()
    } else {
        let module = pick(&MISSING_MODULES);
        (format!("\nimport {module}\n"), format!("    {module}.check(names)\n"))
    };
    // Only `sys`: importing `csv` or `argparse` would double the time of a probe.
    format!(
        r#""""Adds up a file of orders, in cents. Release 1.{number}."""

import sys
{import}

def read(path: str) -> "list[dict[str, str]]":
    with open(path, encoding="utf-8-sig") as file:
        names, *lines = [line.strip().split(",") for line in file if line.strip()]
{check}    return [dict(zip(names, cells)) for cells in lines]


def cents(price: str) -> int:
    {cents}


def total(table: "list[dict[str, str]]") -> int:
    {total}


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] != "--in":
        sys.exit("usage: pipeline.py --in CSV")
    print(f"total={{total(read(sys.argv[2]))}}")
"#
    )
}
