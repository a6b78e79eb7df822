//! The conclusion in words, and the next useful command.

use firstbad_cli::text::{count, excerpt, inline, shell_line, some_of};
use firstbad_cli::{EXIT_ZERO, Flag, OUT, QUIET, VERBOSE, console};
use firstbad_harness::Plan;
use firstbad_harness::flags::{JUDGE, NUMBERS};
use firstbad_history::flags::{GIT, GIT_ONLY, HISTORY};
use firstbad_history::{Source, git};
use firstbad_probe::Record;
use firstbad_probe::flags::{JOBS, JOURNAL, MANY_PROBES, RETRY_UNKNOWN};
use firstbad_results::{BisectResult, BisectStatus, RunVerdict};

use crate::conclusion::{Conclusion, states};
use crate::flags::{CONFIRM, FIND_FIX, MAX_PROBES, SPEC};
use crate::noisy_finding::percent;

const MOST_LISTED: usize = 20;
const OUTPUT_LINES: usize = 12;

pub struct Summary<'a> {
    pub plan: &'a Plan<'a>,
    pub conclusion: &'a Conclusion,
    pub result: &'a BisectResult,
    pub records: &'a [Record<usize>],
}

impl Summary<'_> {
    pub fn tell(&self) {
        console::note("");
        console::answer(self.answer());
        match self.conclusion.status {
            BisectStatus::Found => self.tell_culprit(),
            BisectStatus::Range => self.list_candidates(),
            _ => {}
        }
        if let Some(record) = self.witness() {
            let name = inline(self.plan.history.short_name(record.probe));
            let output = excerpt(&record.judged.output, OUTPUT_LINES);
            console::note(format!("{name} ({}) printed:\n{output}", inline(&record.judged.reason)));
        }
        // Stdin cannot be read a second time.
        if !matches!(self.plan.history.source, Source::List(None))
            && let Some((purpose, command)) = self.next_step()
        {
            console::note(format!("\n{purpose}:\n  {command}"));
        }
    }

    /// The build's name, with its subject if it has one.
    fn title(&self, build: usize) -> String {
        let short = self.plan.history.short_name(build);
        match self.result.subjects.get(self.plan.history.name(build)) {
            Some(subject) => inline(&format!("{short} {subject}")),
            None => inline(short),
        }
    }

    fn answer(&self) -> String {
        let (_, new) = states(self.plan.args);
        let kind = if self.plan.history.git().is_some() { "commit" } else { "build" };
        let reason = self.conclusion.reason.as_deref().unwrap_or_default();
        match (self.conclusion.status, &self.conclusion.candidates[..]) {
            (BisectStatus::Found, &[culprit]) => {
                let sure =
                    self.result.confidence.map(|p| format!(", with probability {}", percent(p)));
                format!("First {new} {kind}{}: {}", sure.unwrap_or_default(), self.title(culprit))
            }
            (BisectStatus::Range, _) if self.conclusion.after.is_none() => {
                format!("No change was shown, and none is ruled out. {reason}")
            }
            (BisectStatus::Range, &[likeliest]) => {
                format!("Not sure of {}. {reason}", self.plan.history.short_name(likeliest))
            }
            (BisectStatus::Range, candidates @ [oldest, ..]) => {
                let name = |build: usize| self.plan.history.short_name(build);
                let newest = name(candidates[candidates.len() - 1]);
                format!("The first {new} {kind} is one of {} to {newest}. {reason}", name(*oldest))
            }
            (BisectStatus::NoBoundary, _) => format!("No boundary. {reason}"),
            (BisectStatus::Unstable, _) => format!("Unstable. {reason}"),
            (BisectStatus::Aborted, _) => {
                format!("Aborted after {}.", count(self.records.len(), "probe"))
            }
            _ => format!("Undecided. {reason}"),
        }
    }

    fn tell_culprit(&self) {
        let result = self.result;
        let fact =
            |label: &str, text: &str| console::note(format!("  {label:<10} {}", inline(text)));
        if let Some(commit) = &result.commit {
            fact("author", &format!("{}, {}", commit.author, commit.date));
            fact("files", &some_of(&commit.files, 5));
        }
        if let Some(merge) = &result.landed_by {
            let subject = result.subjects.get(merge).map_or("", String::as_str);
            fact("landed by", &format!("{} {subject}", git::short(merge)));
        }
        if let Some(before) = self.conclusion.before {
            fact(&format!("last {}", states(self.plan.args).0), &self.title(before));
        }
        if let Some(rates) = result.rates {
            fact(
                "fails",
                &format!("{} when good, {} when bad", percent(rates.good), percent(rates.bad)),
            );
        }
        if let Some((good, bad)) = result.metric.and_then(|metric| metric.good.zip(metric.bad)) {
            let ratio =
                result.metric.and_then(|metric| metric.ratio).map(|r| format!(" (x{r:.3})"));
            let [good, bad] = [good, bad].map(|level| level as f32);
            fact(
                "level",
                &format!("{good} when good, {bad} when bad{}", ratio.unwrap_or_default()),
            );
        }
        let ends = result.end_checks.unwrap_or(0);
        fact("probes", &format!("{}, {ends} of them at the ends", result.probe_count));
    }

    fn list_candidates(&self) {
        let candidates = &self.conclusion.candidates;
        for &build in candidates.iter().take(MOST_LISTED) {
            let seen = self.seen_at(build);
            console::note(format!("  {} ({seen})", self.title(build)));
        }
        if candidates.len() > MOST_LISTED {
            console::note(format!("  and {} more", candidates.len() - MOST_LISTED));
        }
    }

    /// The build's verdict or, under noise, the tally of its runs.
    fn seen_at(&self, build: usize) -> String {
        let own = || self.records.iter().filter(|record| record.probe == build);
        let [good, bad] = [RunVerdict::Good, RunVerdict::Bad]
            .map(|verdict| own().filter(|record| record.verdict == verdict).count());
        match own().next_back() {
            None => "not asked".to_owned(),
            Some(_) if good > 0 && self.plan.judge.only_measures() => count(good, "measurement"),
            Some(_) if good + bad > 0 && self.conclusion.noise.is_some() => {
                format!("failed {bad} of {}", count(good + bad, "run"))
            }
            Some(record) => format!("{}: {}", record.verdict, inline(&record.judged.reason)),
        }
    }

    /// The probe whose output says most about the conclusion.
    fn witness(&self) -> Option<&Record<usize>> {
        let mut records = self.records.iter();
        let Conclusion { status, after, witnesses, .. } = self.conclusion;
        match status {
            BisectStatus::Found => records.rfind(|record| {
                Some(record.probe) == *after
                    && record.verdict == RunVerdict::Bad
                    && !record.judged.output.is_empty()
            }),
            BisectStatus::Undecided => records.find(|record| record.verdict == RunVerdict::Unknown),
            BisectStatus::NoBoundary => records.rfind(|record| witnesses.contains(&record.probe)),
            _ => None,
        }
    }

    fn next_step(&self) -> Option<(&'static str, String)> {
        let (plan, conclusion) = (self.plan, self.conclusion);
        let has_journal = plan.args.has(&JOURNAL);
        Some(match conclusion.status {
            BisectStatus::Found => {
                let culprit = plan.history.name(conclusion.after?);
                if let Some(repository) = plan.args.value(&GIT) {
                    (
                        "See the change",
                        shell_line(["git", "-C", &repository.to_string_lossy(), "show", culprit]),
                    )
                } else if conclusion.noise.is_none() && !plan.args.has(&FIND_FIX) {
                    let groups = [HISTORY, JUDGE, NUMBERS, GIT_ONLY, MANY_PROBES];
                    let line = plan.command_line(
                        "verify",
                        &groups.map(|g| g.flags).concat(),
                        &["--boundary", culprit],
                    );
                    ("Check it against every build", line)
                } else {
                    return None;
                }
            }
            BisectStatus::Aborted if has_journal => {
                ("Go on where it stopped", self.again(&[], &[]))
            }
            BisectStatus::Aborted => return None,
            BisectStatus::Unstable => {
                ("Search as for a flaky test", self.again(&[CONFIRM], &["--flaky"]))
            }
            _ if conclusion.ran_out_of_probes => {
                let more = (self.records.len() * 2).to_string();
                ("Search further", self.again(&[MAX_PROBES], &["--max-probes", &more]))
            }
            BisectStatus::Range if has_journal => {
                ("Ask the unknown ones again", self.again(&[RETRY_UNKNOWN], &["--retry-unknown"]))
            }
            BisectStatus::Range => {
                ("See why they are unknown", self.again(&[QUIET, VERBOSE], &["-v"]))
            }
            BisectStatus::NoBoundary | BisectStatus::Undecided => {
                let witness = self.witness()?.probe;
                let probes = self.records.iter().position(|record| record.probe == witness)? + 1;
                let dropped = [MAX_PROBES, JOBS, JOURNAL, RETRY_UNKNOWN, OUT, EXIT_ZERO, VERBOSE];
                let line = self.again(&dropped, &["-v", "--max-probes", &probes.to_string()]);
                ("Run that probe again, with all its output", line)
            }
        })
    }

    /// This same command, without the flags `dropped` and with `more`.
    fn again(&self, dropped: &[Flag], more: &[&str]) -> String {
        let kept: Vec<Flag> =
            SPEC.flags().filter(|flag| !dropped.contains(flag)).copied().collect();
        self.plan.command_line(SPEC.name, &kept, more)
    }
}
