//! The answer in words, and the command that is of most use next.

use std::path::PathBuf;

use firstbad_cli::text::{count, excerpt, inline, shell_line, some_of};
use firstbad_cli::{Args, Flag, console};
use firstbad_probe::Record;
use firstbad_probe::flags::{JOBS, JOURNAL, LAUNCHER, WORK_DIR};
use firstbad_results::{RowResult, RunVerdict};
use firstbad_row_bisect::search::{Blame, Findings, Stop};

use crate::bench::RealBench;
use crate::flags::{CSV, FRAGMENTS, LOADING, OVERRIDES};

const OUTPUT_LINES: usize = 6;
const ROWS_SHOWN: usize = 10;
const TEXT_SHOWN: usize = 200;

pub fn tell(
    args: &Args,
    bench: &RealBench,
    findings: &Findings,
    result: &RowResult,
    written: &[(Flag, PathBuf)],
) {
    let found = findings.culprits.first().filter(|_| result.bad_row.is_some());
    let found = found.map(|first| what_was_found(first, result, bench.feeder.loader.has_pattern()));
    let reason = result.reason.as_deref().unwrap_or_default();
    let probes = count(result.probe_count, "probe");
    console::note("");
    match (&findings.stop, found) {
        (Some(Stop::Aborted(_)), None) => return,
        (None | Some(Stop::Aborted(_)), Some(found)) => {
            console::answer(format!("{found} ({probes})."))
        }
        (Some(_), Some(found)) => console::answer(format!("{found}. After that, {reason}.")),
        (Some(Stop::Undecided(_)), None) => console::answer(format!("Cannot tell: {reason}.")),
        (_, None) => console::answer(format!("No row is to blame: {reason}.")),
    }
    show_evidence(bench, findings, result);
    for (flag, path) in written {
        console::note(inline(&format!("Wrote {} ({flag}).", path.display())));
    }
    if let Some((purpose, flags)) = next_step(args, bench, findings, result) {
        console::note(format!("{purpose}:\n  {}", again_with(args, &flags)));
    }
}

fn what_was_found(first: &Blame, result: &RowResult, has_pattern: bool) -> String {
    let (row, line) = (first.row, result.line.unwrap_or_default());
    let mut words = match result.culprits[..] {
        [_, _, ..] => format!("{} break the load", every_culprit(result)),
        _ if row > result.rows => {
            format!("The blank line at the end (line {line}) breaks the load")
        }
        _ if first.is_blank => {
            format!("The blank line before row {row} (line {line}) breaks the load")
        }
        _ => format!("Row {row} of {} (line {line}) breaks the load", result.rows),
    };
    let subject = match result.culprits.len() {
        0 | 1 => "it".to_owned(),
        _ if first.is_blank => format!("line {line}"),
        _ => format!("row {row}"),
    };
    match result.together_with.as_deref() {
        Some([]) => words += &format!("; {subject} fails alone"),
        Some(rows) => words += &format!("; {subject} fails together with {}", listed("row", rows)),
        None => {}
    }
    words
        + match result.complete {
            Some(true) if has_pattern => "; the rest no longer matches --match",
            Some(true) => "; the rest loads",
            _ => "",
        }
}

fn every_culprit(result: &RowResult) -> String {
    let (blanks, rows): (Vec<_>, Vec<_>) =
        result.culprits.iter().partition(|it| it.text.is_empty());
    let lines: Vec<_> = blanks.iter().map(|blank| blank.line).collect();
    let numbers: Vec<_> = rows.iter().map(|culprit| culprit.row).collect();
    let rows = format!("{} of {}", listed("Row", &numbers), result.rows);
    match (numbers.len(), lines.len()) {
        (_, 0) => rows,
        (0, _) => format!("Blank lines ({})", listed("line", &lines)),
        (_, 1) => format!("{rows} and a blank line ({})", listed("line", &lines)),
        _ => format!("{rows} and blank lines ({})", listed("line", &lines)),
    }
}

fn listed(noun: &str, rows: &[impl ToString]) -> String {
    let names: Vec<_> = rows.iter().map(ToString::to_string).collect();
    format!("{noun}{} {}", if rows.len() == 1 { "" } else { "s" }, some_of(&names, ROWS_SHOWN))
}

fn shortened(text: &str) -> String {
    let shown: String = text.chars().take(TEXT_SHOWN).collect();
    inline(&shown) + if shown.len() < text.len() { "…" } else { "" }
}

fn show_evidence(bench: &RealBench, findings: &Findings, result: &RowResult) {
    let run = match (&findings.stop, &findings.culprits[..]) {
        (Some(Stop::Undecided(fragment)), _) => bench.run_of(fragment, RunVerdict::Unknown),
        (Some(Stop::NotARow(failed) | Stop::Unstable { failed, .. }), _) => {
            bench.run_of(failed, RunVerdict::Bad)
        }
        (_, [only]) => bench.run_of(&only.failing, RunVerdict::Bad),
        _ => None,
    };
    if result.culprits.len() > 1 {
        for culprit in result.culprits.iter().take(ROWS_SHOWN) {
            let (row, line) = (culprit.row, culprit.line);
            console::note(match culprit.text.as_str() {
                "" => format!("  line {line} is blank"),
                text => format!("  row {row}, line {line}: {}", shortened(text)),
            });
            let telling = culprit.error.lines().rfind(|line| line.to_lowercase().contains("error"));
            console::note(excerpt(telling.unwrap_or(&culprit.error), 1));
        }
        if result.culprits.iter().filter(|culprit| !culprit.text.is_empty()).count() > 1 {
            console::note(
                "A later row may fail only because it needs an earlier one that is left out.",
            );
        }
    } else if let Some(text) = result.text.as_deref().filter(|text| !text.is_empty()) {
        console::note(format!("    | {}", shortened(text)));
    }
    if let Some(Record { probe, judged, .. }) = run {
        let (rows, output) =
            (bench.feeder.words(&probe.fragment), excerpt(&judged.output, OUTPUT_LINES));
        console::note(format!("On {rows}, {}:\n{output}", judged.reason));
    }
}

fn next_step(
    args: &Args,
    bench: &RealBench,
    findings: &Findings,
    result: &RowResult,
) -> Option<(&'static str, Vec<&'static str>)> {
    // A name that is taken would be overwritten by whoever pastes the command.
    let is_free = |name: &str| !PathBuf::from(name).exists();
    let names = match bench.feeder.table.source.is_gzip {
        true => ["clean.csv.gz", "rejects.csv.gz"],
        false if bench.feeder.table.layout.is_json_lines => ["clean.jsonl", "rejects.jsonl"],
        false => ["clean.csv", "rejects.csv"],
    };
    match &findings.stop {
        _ if args.value(&CSV).is_some_and(|file| !PathBuf::from(file).is_file()) => None,
        None if result.bad_rows.is_some() => None,
        None if names.into_iter().all(is_free) => Some((
            "To split off every bad row",
            vec!["--all", "--clean", names[0], "--rejects", names[1]],
        )),
        None => Some(("To find every bad row", vec!["--all"])),
        Some(Stop::Undecided(fragment)) => {
            let run = bench.run_of(fragment, RunVerdict::Unknown)?;
            let hang = ("To find the row that makes it hang", vec!["--on-timeout", "bad"]);
            run.judged.timed_out.then_some(hang)
        }
        Some(_) => None,
    }
}

/// This run's command, with other things to find.
fn again_with(args: &Args, flags: &[&str]) -> String {
    let kept = [&[CSV], LOADING, OVERRIDES, &[FRAGMENTS, JOBS, JOURNAL, LAUNCHER, WORK_DIR]];
    let mut words = vec![args.sibling("row-bisect")];
    words.extend(args.repeat(&kept.concat()));
    words.extend(flags.iter().map(|flag| flag.to_string()));
    words.extend((!args.command.is_empty()).then(|| "--".to_owned()));
    words.extend(args.command.iter().map(|word| word.display().to_string()));
    shell_line(words)
}
