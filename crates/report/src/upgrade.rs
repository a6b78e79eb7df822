//! Results from before settings were recorded. Their command lines give them.

use firstbad_results::{Origin, Settings};
use lexopt::Arg::{Long, Short};
use lexopt::ValueExt;

/// The long flags of those releases that take no value. No later flag belongs here.
const SWITCHES: &str = "all confirm exit-zero find-fix first-parent flaky incremental lines \
                        minimize no-checkout quiet retry-unknown verbose wall-time";

/// Gives such a result the settings of its command. The judge's digest stays unknown.
pub fn add_settings(origin: &mut Origin) {
    if origin.settings.is_none() && !origin.command.is_empty() {
        origin.settings = settings_of(&origin.command).ok();
    }
}

fn settings_of(command: &[String]) -> Result<Settings, lexopt::Error> {
    let (mut settings, mut words) = (Settings::default(), command.splitn(2, |word| word == "--"));
    let mut parser = lexopt::Parser::from_iter(words.next().unwrap_or_default());
    let judge = &mut settings.judge;
    (settings.jobs, judge.test) = (1, words.next().unwrap_or_default().to_vec());
    while let Some(arg) = parser.next()? {
        let flag = match arg {
            Short('j') => "jobs".to_owned(),
            Long(flag) => flag.to_owned(),
            _ => continue,
        };
        let is_switch = SWITCHES.split(' ').any(|switch| switch == flag);
        let value = if is_switch { String::new() } else { parser.value()?.string()? };
        match &*flag {
            "jobs" => settings.jobs = value.trim().parse().unwrap_or(1),
            "journal" => settings.journal = true,
            "list" | "csv" => settings.stdin = value == "-",
            "ends" => settings.lazy_ends = value == "lazy",
            "setup" => judge.setup = Some(value),
            "match" => judge.pattern = Some(value),
            "on-timeout" => judge.timeout_is_bad = value == "bad",
            "input" => judge.input = Some(value),
            "expect" => judge.expect = Some(value),
            "metric" => judge.metric = Some(value),
            "wall-time" => judge.wall_time = true,
            "bad-below" => judge.thresholds[0] = value.trim().parse().ok(),
            "bad-above" => judge.thresholds[1] = value.trim().parse().ok(),
            "copy" => judge.copy.push(value),
            "no-checkout" => judge.no_checkout = true,
            _ => {}
        }
    }
    Ok(settings)
}
