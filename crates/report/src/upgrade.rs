//! Results from before settings were recorded. Their command lines give them.

use firstbad_cli::flags::builds::ENDS;
use firstbad_cli::flags::rows::CSV;
use firstbad_cli::flags::*;
use firstbad_cli::{Flag, Request};
use firstbad_results::{JudgeInfo, Origin, Settings};

/// Gives such a result the settings of its command. The judge's digest stays unknown.
pub fn add_settings(origin: &mut Origin) {
    let (None, Ok(request)) = (&origin.settings, Request::of_stored(&origin.command)) else {
        return;
    };
    let text = |flag: Flag| request.value(&flag).map(|value| value.display().to_string());
    let is = |flag: Flag, wanted: &str| request.value(&flag).is_some_and(|value| value == wanted);
    let judge = JudgeInfo {
        with: Vec::new(),
        digest: None,
        test: request.command.iter().map(|word| word.display().to_string()).collect(),
        setup: text(SETUP),
        pattern: text(MATCH),
        timeout_is_bad: is(ON_TIMEOUT, "bad"),
        input: text(INPUT),
        expect: text(EXPECT),
        metric: text(METRIC),
        wall_time: request.has(&WALL_TIME),
        thresholds: [BAD_BELOW, BAD_ABOVE].map(|flag| text(flag)?.trim().parse().ok()),
        copy: request.all(&COPY).map(|path| path.display().to_string()).collect(),
        no_checkout: request.has(&NO_CHECKOUT),
    };
    origin.settings = Some(Settings {
        jobs: text(JOBS).and_then(|jobs| jobs.trim().parse().ok()).unwrap_or(1),
        journal: request.has(&JOURNAL),
        stdin: is(LIST, "-") || is(CSV, "-"),
        lazy_ends: is(ENDS, "lazy"),
        judge,
        ..Settings::default()
    });
}
