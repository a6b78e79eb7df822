//! The search's misleading histories, as real repositories.
//!
//! `FIRSTBAD_SEEDS=FIRST..END` runs other seeds, or more.

#[path = "../../../crates/search/tests/proof/misleading.rs"]
mod misleading;

use fastrand::Rng;
use firstbad_tests::Sandbox;
use misleading::{BUILDS, History, Lines, Mix, RATES, SOUND, TEST};

/// For `git fast-import`.
fn stream(history: &History) -> String {
    let (data, before) = (
        |text: String| format!("data {}\n{text}\n", text.len()),
        History::ancestors(&history.parents),
    );
    let commit = |(commit, lines): (usize, &Lines)| {
        let text = |slots: &[usize]| {
            String::from_iter(slots.iter().map(|&it| format!("line{it} = {}\n", lines[it].0)))
        };
        let mut files = vec![("rates".to_owned(), text(&RATES)), ("build".into(), text(&BUILDS))];
        files.extend((lines[TEST].0 == SOUND).then(|| ("tests/total".into(), "4\n".into())));
        let noted = (0..=commit)
            .filter(|it| before[commit].contains(it))
            .filter(|&it| history.parents[it].len() < 2 && it != lines[TEST].1);
        files.extend(noted.map(|it| (format!("notes/{it}"), format!("note {it}\n"))));
        let links = ["from", "merge"]
            .iter()
            .zip(&history.parents[commit])
            .map(|(how, it)| format!("{how} :{}\n", it + 1));
        let files =
            files.into_iter().map(|(path, text)| format!("M 644 inline {path}\n{}", data(text)));
        format!(
            "commit refs/tags/c{commit}\nmark :{}\ncommitter t <t@example.invalid> {} +0000\n{}{}deleteall\n{}",
            commit + 1,
            1_700_000_000 + commit,
            data(format!("c{commit}")),
            String::from_iter(links),
            String::from_iter(files)
        )
    };
    history.lines.iter().enumerate().map(commit).collect()
}

/// Whether a commit was named, and whether that is an innocent.
fn search(seed: u64) -> (Mix, bool, bool) {
    let rng = &mut Rng::with_seed(seed);
    let (history, mix) = History::random(rng);
    let (sandbox, last) = (Sandbox::new(), history.lines.len() - 1);
    sandbox.write("stream", stream(&history));
    sandbox.ok("git init -q repo; git -C repo fast-import --quiet <stream");
    // A line for each run.
    sandbox.write(
        "luck",
        String::from_iter((0..999).map(|_| if rng.usize(..10) == 0 { "x\n" } else { "-\n" })),
    );
    let (broken, flake) = (
        [1, 1, 125][rng.usize(..3)],
        ["FAILED: the total is wrong", "error: no reply"][rng.usize(..2)],
    );
    let mut test = String::new();
    if mix.by_chance {
        test += &format!(
            r#"echo >>"$WORK/runs"; [ "$(sed -n "$(wc -l <"$WORK/runs")p" "$WORK/luck")" = - ] || {{ echo {flake}; exit 1; }}"#
        );
    }
    test += if mix.by_id { "\ngit reset -q --hard\n" } else { "\n" };
    test += &format!(
        "! grep -q broken build || {{ echo error: it does not compile; exit {broken}; }}\n"
    );
    test += "! cat tests/total 2>/dev/null || ! grep -qv sound rates || ! echo FAILED: the total is wrong";
    sandbox.script("check", &test);

    let (good, jobs) = (history.good, [1, 1, 2, 5][rng.usize(..4)]);
    let command =
        format!("bisect-run --git repo --good c{good} --bad c{last} -j {jobs} -- $WORK/check");
    let outcome = sandbox.sh(&command);
    let result = outcome.json();
    let number = |id: &firstbad_tests::Value| {
        result["subjects"][id.as_str().unwrap()].as_str().unwrap()[1..].parse().unwrap()
    };
    let is_found = result["status"] == "found";
    assert_eq!(result["proved"], is_found);
    let named =
        [&result["first_bad"]].into_iter().chain(result["also"].as_array().into_iter().flatten());
    let is_wrong = is_found && !named.map(number).all(|commit| history.is_guilty(commit, &mix));
    if is_wrong || !is_found && !mix.by_chance && !mix.by_id {
        let how = if is_wrong { "wrong" } else { "open" };
        println!("seed {seed} {how} {mix:?}\n{history}\n{command}\n{}", outcome.stderr);
    }
    (mix, is_found, is_wrong)
}

#[test]
fn no_innocent_is_named_and_nearly_every_culprit_is() {
    let seeds = std::env::var("FIRSTBAD_SEEDS").unwrap_or("0..60".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let searches = Vec::from_iter((first.parse().unwrap()..end.parse().unwrap()).map(search));
    let tally = |is_in: fn(&Mix) -> bool| {
        let own = Vec::from_iter(searches.iter().filter(|it| is_in(&it.0)));
        [own.len(), own.iter().filter(|it| it.1).count(), own.iter().filter(|it| it.2).count()]
    };
    let steady @ [all, found, wrong] = tally(|mix| !mix.by_chance && !mix.by_id);
    let (by_id, by_chance) = (tally(|mix| !mix.by_chance && mix.by_id), tally(|mix| mix.by_chance));
    println!(
        "searches, found and wrong: {steady:?}; by the id {by_id:?}; with chance failures {by_chance:?}"
    );
    assert!(wrong == 0 && by_id[2] == 0 && by_chance[2] * 100 < by_chance[0].max(1));
    assert!(found * 100 >= all * 95);
}
