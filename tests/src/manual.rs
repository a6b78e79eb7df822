//! The examples in a page of the manual.

/// The fenced blocks of a page in one language.
pub fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let all = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    all.filter(move |(kind, _)| *kind == language).map(|(_, block)| block)
}

/// Each line must be in the output, but for what `…` stands for.
pub fn assert_shows(output: &str, promised: &str, page: &str) {
    for promise in promised.lines() {
        let is_kept = |line: &str| {
            let mut parts = promise.trim().split('…');
            parts.try_fold(line, |rest, part| Some(rest.split_once(part)?.1)).is_some()
        };
        assert!(output.lines().any(is_kept), "{page} promises {promise:?}, and gets:\n{output}");
    }
}
