//! From one search to the next.

use firstbad_tests::*;

use crate::world::*;

/// The project begins to use `rates`, whose upgrade then breaks it. Gives the two commits.
fn history() -> Option<(World, [String; 2])> {
    let world = World::new(Uv, "rates 1.0.0")?;
    world.manifest_in(".", "rates^1.0.0", "shop");
    world.sandbox.write("app/shop.py", "");
    world.lock();
    world.sandbox.write("app/shop.py", "import rates\n");
    let first_use = world.ok("git tag v1; git commit -qam 'Use rates'; git rev-parse HEAD");
    world.publish("rates 1.1.0 bad");
    world.lock();
    let upgrade = world.ok("git rev-parse HEAD; git commit -qm Note --allow-empty");
    Some((world, [first_use, upgrade]))
}

#[test]
fn commits_are_judged_with_their_own_packages_and_lead_on_to_the_release() {
    let Some((world, [_, upgrade])) = history() else { return };
    let (preface, test) = (world.install(), world.test());
    let found = world.sh(&format!("{preface} firstbad commit v1 -- {test}")).exits(0);
    assert_eq!(found.says("Find the upgrade at fault:\n  firstbad deps\n").stdout.trim(), upgrade);
    world.assert_finds(world.sh(&format!("{preface} firstbad deps")), &["rates 1.1.0"]);
    let report = world.ok("firstbad report");
    assert!(
        report.contains(&upgrade[..12]) && report.contains("`rates 1.1.0` breaks it"),
        "{report}"
    );
}

#[test]
fn a_test_that_only_seems_to_install_is_judged_with_each_commits_packages_too() {
    let Some((world, [_, upgrade])) = history() else { return };
    let search = format!("firstbad commit v1 -- uv run --no-sync {}", world.test());
    assert_eq!(world.ok(&format!("{} {search}", world.install())), upgrade);
}

#[test]
fn a_culprit_that_fails_with_its_own_packages_too_is_not_searched_for_again() {
    let Some(world) = World::new(Uv, "rates 1.0.0") else { return };
    world.manifest_in(".", "rates^1.0.0", "shop");
    world.sandbox.write("app/shop.py", "");
    world.lock();
    let culprit =
        world.ok("notes() { for n in $(seq 20); do git commit -qm $n --allow-empty; done; }
        git tag v1; notes; echo 'import rates; rates.gone' >shop.py; git commit -qam Break
        git rev-parse HEAD; notes");
    world.publish("rates 1.1.0");
    world.lock();
    world.install();
    let found = world.sh("firstbad commit v1 --out ../result.json -- uv run python check.py");
    assert_eq!(found.says("gets its own packages").stdout.trim(), culprit);
    let result = world.result();
    let searched = result["runs"].as_array().unwrap().iter().filter(|it| it["role"] == "search");
    assert_eq!(searched.count(), 2, "{result}");
}

/// `shop` begins to use this `helper`, and that `release` of `rates` comes later. Gives the two commits.
fn history_with_a_helper(helper: &str, release: &str) -> Option<(World, [String; 2])> {
    let world = World::new(Uv, "rates 1.0.0")?;
    world.manifest_in(".", "rates^1.0.0", "shop");
    world.sandbox.write("app/shop.py", "");
    world.sandbox.write("app/helper.py", helper);
    world.lock();
    let first_use = world
        .ok("git tag v1; echo 'import helper' >shop.py; git commit -qam Use; git rev-parse HEAD");
    world.publish(release);
    world.lock();
    let upgrade = world.ok("git rev-parse HEAD");
    Some((world, [first_use, upgrade]))
}

#[test]
fn an_upgrade_is_blamed_where_neither_the_diff_nor_the_failure_names_its_package() {
    let Some((world, [_, upgrade])) = history_with_a_helper("import rates\n", "rates 1.1.0 bad")
    else {
        return;
    };
    let search = "firstbad commit v1 -- 'python check.py 2>/dev/null'";
    assert_eq!(world.ok(&format!("{} {search}", world.install())), upgrade);
}

#[test]
fn a_harmless_later_upgrade_costs_the_culprit_one_more_run() {
    let Some((world, [first_use, _])) = history_with_a_helper("1 / 0\n", "rates 1.1.0") else {
        return;
    };
    let search = "firstbad commit v1 --out ../result.json -- 'echo >>$WORK/runs; python check.py'";
    assert_eq!(world.ok(&format!("{} {search}", world.install())), first_use);
    let result = world.result();
    assert_eq!(result["probe_count"], world.sandbox.read("runs").lines().count());
    assert_eq!(result["runs"].as_array().unwrap().last().unwrap()["aside"], "own_packages");
    assert!(world.ok("firstbad report").contains("the packages of its own lock"));
}

#[test]
fn where_their_own_cannot_be_had_the_upgrade_is_a_suspect_too() {
    let Some((world, both)) = history() else { return };
    let search = format!(
        "{} touch ../gone; UV_NO_CACHE=1 firstbad commit v1 --out ../result.json",
        world.install()
    );
    world.sh(&format!("{search} -- {}", world.test())).exits(125).says("wants rates 1.0.0");
    assert_eq!(world.result()["suspects"], json!(both));
}

#[test]
fn where_no_commit_is_good_and_nothing_is_locked_a_search_by_date_is_offered() {
    let sandbox = Sandbox::new();
    sandbox.write("requirements.txt", "rates\n");
    sandbox.ok("git init -q; git add -A; git commit -qm Start; git commit -qm Note --allow-empty");
    sandbox.sh("firstbad commit -- false").says("  firstbad deps --since '2 weeks ago' -- false\n");
}

#[test]
fn a_date_gives_the_good_end_and_an_older_bug_is_still_found() {
    let sandbox = Sandbox::new();
    let culprit = sandbox.ok("git init -q; for day in 1 2 3 4 5 6; do
        echo $day >day; git add -A; GIT_COMMITTER_DATE=2025-03-0${day}T12:00Z git commit -qm $day
        done; git rev-parse HEAD~2");
    let search = |date: &str| {
        sandbox.sh(&format!("firstbad commit --fresh --since {date} -- 'test $(cat day) -lt 4'"))
    };
    assert_eq!(search("2025-03-03T00:00Z").says("Searching 4 candidates").stdout.trim(), culprit);
    assert_eq!(search("2025-03-06T00:00Z").says("further back").stdout.trim(), culprit);
    assert_eq!(search("2020-01-01").stdout.trim(), culprit);
    assert_eq!(search("yesterday").stdout.trim(), culprit);
    search("someday").aborts("a date in the past");
}

#[test]
fn a_commit_that_moves_a_submodule_leads_on_to_the_commit_inside() {
    let sandbox = Sandbox::new();
    let culprit = sandbox.ok("git init -q lib; cd lib; for step in 1 2 3 4 5; do
        echo $step >step; git add -A; git commit -qm $step; done; git rev-parse HEAD~2
        cd ..; git init -q app; cd app; git -c protocol.file.allow=always submodule -q add ../lib lib
        git -C lib checkout -q HEAD~4; git add -A; git commit -qm Start
        git -C lib checkout -q main; git commit -qam Update; git commit -qm Note --allow-empty");
    let before = sandbox.snapshot("app");
    let said =
        sandbox.sh("cd app; firstbad commit -- 'test $(cat lib/step) -lt 3'").exits(0).stderr;
    let offer = said.lines().find(|it| it.contains("--submodule lib")).unwrap();
    assert_eq!(
        sandbox.sh(&format!("cd app; {offer}")).says("git -C lib show").stdout.trim(),
        culprit
    );
    assert!(sandbox.snapshot("app") == before);
    sandbox.sh("cd app; firstbad hunk").aborts("was inside a submodule");
    sandbox.sh("cd app; firstbad commit HEAD~ --submodule . -- false").aborts("is no submodule");
}
