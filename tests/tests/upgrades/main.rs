//! `firstbad deps`, with the real managers.

mod commits;
mod refusals;
mod traps;
mod world;

use firstbad_tests::*;
use world::*;

/// Makes a test of `$check` for each manager. Those after the semicolon only run with `--ignored`,
/// since each costs a minute.
macro_rules! for_managers {
    ($check:ident: $($manager:ident)*; $($slow:ident)*) => {
        #[allow(non_snake_case)]
        mod $check {
            $(#[test] fn $manager() { super::$check(super::$manager); })*
            $(#[test] #[ignore = "slow"] fn $slow() { super::$check(super::$slow); })*
        }
    };
}

/// The culprit comes through another package, and one of its releases is yanked.
fn a_transitive_release_is_found_and_held_back(manager: Manager) -> Option<()> {
    let old = "web 1.0.0 parser^1.0.0, parser 1.0.0, clock 1.0.0";
    let new =
        "parser 1.1.0, parser 1.2.0 bad yanked, parser 1.3.0 bad, parser 1.4.0 bad, clock 1.1.0";
    let world = World::upgraded(manager, "web^1.0.0 clock^1.0.0", [old, new])?;
    let preface = world.install();
    let (before, test) = (world.sandbox.snapshot("app"), world.test());
    let aims = "export UV_PYTHON=$PWD/.venv/bin/python UV_PROJECT_ENVIRONMENT=$PWD/.venv;";
    let found = world.sh(&format!(
        "{preface} {aims} firstbad deps HEAD~ --repro ../held --out ../result.json -- {test}"
    ));
    let found = world.assert_finds(found, &["parser 1.3.0"]);
    found
        .says("parser 1.3.0 breaks it; 1.1.0 is good. It comes through web.")
        .says("v1.1.0..v1.3.0");
    assert!(world.sandbox.snapshot("app") == before, "the project has changed");
    assert!(
        world.result()["proved"] == true
            && !world.sandbox.read("result.json").contains("parser 1.2.0")
    );
    let report = world.ok("firstbad report");
    assert!(
        report.contains("| `web` → `parser` | `1.0.0` | `1.1.0` | `1.3.0` | `1.4.0` |"),
        "{report}"
    );

    world.ok(&format!("cp ../held {}", world.lock_file()));
    world.ok(&format!("{} {test}; git checkout -q .", world.install()));
    world.assert_held_back();
    Some(())
}
for_managers!(a_transitive_release_is_found_and_held_back: Uv Pip Poetry Npm Pnpm Cargo;);

const PAIR: [&str; 2] = [
    "model 1.0.0 engine=1.0.0, engine 1.0.0, clock 1.0.0",
    "model 1.1.0 engine=1.1.0, engine 1.1.0, model 1.2.0 engine=1.2.0 bad, engine 1.2.0, model 1.3.0 engine=1.3.0 bad, engine 1.3.0, clock 1.1.0",
];

fn two_that_move_together_are_one_upgrade(manager: Manager) -> Option<()> {
    let world = World::upgraded(manager, "model^1.0.0 clock^1.0.0", PAIR)?;
    world.assert_finds(world.deps(""), &["model 1.2.0"]).says("It brings engine 1.2.0.");
    world.assert_held_back();
    Some(())
}
for_managers!(two_that_move_together_are_one_upgrade: Uv Cargo; Pip Poetry Npm Pnpm);

fn half_of_a_harmless_pair_is_not_blamed_by_a_silent_test(manager: Manager) -> Option<()> {
    let old = "model 1.0.0 engine=1.0.0, engine 1.0.0, alarm 1.0.0, zone 1.0.0";
    let new = "model 1.1.0 engine=1.1.0, engine 1.1.0, alarm 1.1.0 bad, zone 1.1.0 bad";
    let world = World::upgraded(manager, "model^1.0.0 alarm^1.0.0 zone^1.0.0", [old, new])?;
    let found = world.sh(&format!("firstbad deps -- '{} 2>/dev/null'", world.test()));
    world.assert_finds(found, &["alarm 1.1.0", "zone 1.1.0"]);
    Some(())
}
for_managers!(half_of_a_harmless_pair_is_not_blamed_by_a_silent_test: Uv; Pip Poetry Npm Pnpm Cargo);

fn two_causes_are_both_named(manager: Manager) -> Option<()> {
    let old = "alarm 1.0.0, clock 1.0.0, zone 1.0.0";
    let new = "alarm 1.1.0, alarm 1.2.0 bad, clock 1.1.0, zone 1.1.0 bad, zone 1.2.0 bad";
    let world = World::upgraded(manager, "alarm^1.0.0 clock^1.0.0 zone^1.0.0", [old, new])?;
    world.assert_finds(world.deps("-j 2"), &["alarm 1.2.0", "zone 1.1.0"]);
    world.assert_held_back();
    Some(())
}
for_managers!(two_causes_are_both_named: Uv Cargo; Pip Poetry Npm Pnpm);

fn a_package_that_an_upgrade_adds_is_blamed_for_its_own_release(manager: Manager) -> Option<()> {
    let old = "web 1.0.0 legacy^1.0.0, legacy 1.0.0, clock 1.0.0";
    let new = "web 1.1.0 extra^1.0.0, extra 1.0.0, extra 1.1.0 bad, clock 1.1.0";
    let world = World::upgraded(manager, "web^1.0.0 clock^1.0.0", [old, new])?;
    world.assert_finds(world.deps(""), &["extra 1.1.0"]).says("It comes through web.");
    world.assert_held_back();
    Some(())
}
for_managers!(a_package_that_an_upgrade_adds_is_blamed_for_its_own_release: Uv Cargo; Pip Poetry Npm Pnpm);

fn a_package_that_the_project_drops_is_blamed(manager: Manager) -> Option<()> {
    let world = World::new(manager, "helper 1.0.0, clock 1.0.0, fresh 1.0.0")?;
    world.manifest_in(".", "helper^1.0.0 clock^1.0.0", "helper clock");
    world.lock();
    world.publish("clock 1.1.0");
    world.manifest_in(".", "fresh^1.0.0 clock^1.0.0", "helper clock");
    world.lock();
    world
        .assert_finds(world.deps(""), &["helper removed"])
        .says("Removing helper 1.0.0 breaks it.");
    world.assert_held_back();
    Some(())
}
for_managers!(a_package_that_the_project_drops_is_blamed: Uv Cargo; Pip Poetry Npm Pnpm);

fn a_manifest_may_change_with_its_lock(manager: Manager) -> Option<()> {
    let world = World::new(manager, "web 1.0.0, clock 1.0.0")?;
    world.manifest_in(".", "web^1.0.0 clock^1.0.0", "web clock");
    world.lock();
    world.publish("web 1.1.0, web 2.0.0, web 2.1.0 bad, web 2.2.0 bad, clock 2.0.0");
    world.manifest_in(".", "web^2.2.0 clock^2.0.0", "web clock");
    world.lock();
    world.ok("git reset -q HEAD~");
    world.assert_finds(world.deps(""), &["web 2.1.0"]);
    world.assert_held_back();
    Some(())
}
for_managers!(a_manifest_may_change_with_its_lock: Uv Cargo Npm; Pip Poetry Pnpm);

fn one_of_two_versions_of_a_package_is_blamed(manager: Manager) -> Option<()> {
    let old = "web 1.0.0 parser^1.0.0, parser 1.0.0, parser 2.0.0";
    let new = "parser 1.1.0, parser 1.2.0 bad, parser 2.1.0";
    let world = World::upgraded(manager, "web^1.0.0 parser^2.0.0", [old, new])?;
    world
        .assert_finds(world.deps(""), &["parser 1.2.0"])
        .says("1.1.0 is good. It comes through web.");
    world.assert_held_back();
    Some(())
}
for_managers!(one_of_two_versions_of_a_package_is_blamed: Cargo Npm; Pnpm);

fn a_workspace_is_searched_from_a_member(manager: Manager) -> Option<()> {
    let world = World::new(manager, "web 1.0.0, clock 1.0.0")?;
    world.manifest_in("one", "web^1.0.0", "web");
    world.manifest_in("two", "clock^1.0.0", "clock");
    let (file, text) = match manager {
        Uv => ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['one', 'two']\n"),
        Npm => ("package.json", r#"{"name": "app", "workspaces": ["one", "two"]}"#),
        Pnpm => ("package.json", r#"{"name": "app"}"#),
        _ => ("Cargo.toml", "[workspace]\nresolver = '2'\nmembers = ['one', 'two']\n"),
    };
    world.sandbox.write(&format!("app/{file}"), text);
    (manager == Pnpm)
        .then(|| world.sandbox.write("app/pnpm-workspace.yaml", "packages: [one, two]\n"));
    world.lock();
    world.publish("web 1.1.0, web 1.2.0 bad, clock 1.1.0");
    world.lock();
    let test = world.test();
    let found = world.sh(&format!("cd one; firstbad deps --out $WORK/result.json -- {test}"));
    world.assert_finds(found, &["web 1.2.0"]);
    let (preface, hold_back) = (world.install(), world.result()["hold_back"].take());
    world.ok(&format!("{preface} cd one; {}; {test}", hold_back.as_str().unwrap()));
    Some(())
}
for_managers!(a_workspace_is_searched_from_a_member: Uv Cargo Pnpm; Npm);

fn a_yanked_release_is_tried_where_the_lock_names_it(manager: Manager) -> Option<()> {
    let world = World::upgraded(manager, "web^1.0.0", ["web 1.0.0", "web 1.1.0, web 1.2.0 bad"])?;
    world.yank("web 1.2.0");
    world.assert_finds(world.deps(""), &["web 1.2.0"]).says("1.1.0 is good");
    Some(())
}
for_managers!(a_yanked_release_is_tried_where_the_lock_names_it: Uv Cargo; Pip Poetry);

fn the_latest_breakage_is_found_where_an_earlier_one_was_mended(manager: Manager) -> Option<()> {
    let new =
        "web 1.1.0 bad, web 1.2.0 bad, web 1.3.0 bad, web 1.4.0 bad, web 1.5.0, web 1.6.0 bad";
    let world = World::upgraded(manager, "web^1.0.0", ["web 1.0.0", new])?;
    world.assert_finds(world.deps(""), &["web 1.6.0"]);
    Some(())
}
for_managers!(the_latest_breakage_is_found_where_an_earlier_one_was_mended: Uv;);

fn a_release_that_does_not_install_stays_a_suspect(manager: Manager) -> Option<()> {
    let new = "web 1.1.0, web 1.2.0 broken, web 1.3.0 bad";
    let world = World::upgraded(manager, "web^1.0.0", ["web 1.0.0", new])?;
    let range = world.deps("").exits(125).says("passes with web 1.1.0 and fails with 1.3.0");
    assert_eq!(range.says("1.2.0 could not be judged").stdout, "");
    world.assert_held_back();
    Some(())
}
for_managers!(a_release_that_does_not_install_stays_a_suspect: Uv Cargo; Pip Poetry Npm Pnpm);

fn a_registry_that_goes_away_has_nobody_named(manager: Manager) -> Option<()> {
    let new = "web 1.1.0, web 1.2.0 bad, web 1.3.0 bad, clock 1.1.0";
    let world = World::upgraded(manager, "web^1.0.0 clock^1.0.0", ["web 1.0.0, clock 1.0.0", new])?;
    let search = "--setup 'echo >>$WORK/runs; [ $(wc -l <$WORK/runs) != 3 ] || touch $WORK/gone'";
    let lost = world.deps(search);
    assert!(
        lost.stdout.is_empty() && [125, 128].contains(&lost.status.code().unwrap()),
        "{lost:?}"
    );
    world.ok("rm ../gone");
    world.assert_finds(world.deps(search), &["web 1.2.0"]);
    Some(())
}
for_managers!(a_registry_that_goes_away_has_nobody_named: Uv Cargo; Pip Poetry Npm Pnpm);

fn a_project_with_no_lock_is_searched_by_date(manager: Manager) -> Option<()> {
    let releases = "web 1.0.0 parser^1.0.0, parser 1.0.0, parser 1.1.0, parser 1.2.0 bad, parser 1.2.5, clock 1.0.0, clock 1.1.0";
    let world = World::new(manager, releases)?;
    world.manifest_in(".", "web^1.0.0 clock^1.0.0", "web clock");
    match manager {
        Pip => world.ok("mv requirements.in requirements.txt"),
        Pnpm => world.ok("touch pnpm-workspace.yaml"),
        _ => String::new(),
    };
    world.ok("git add -A; git commit -qm Start");
    if manager == Pip {
        // That of the machine may be too old for a date, so CI installs the newest beside uv.
        world.ok("ln -s $(dirname $(command -v uv))/pip ../../bin/pip");
        if !world.ok("pip install --help").contains("--uploaded-prior-to") {
            world.deps("--since 2024-01-05").aborts("pip ignores the date");
            return None;
        }
    }
    let found = world.deps("--since 2024-01-05 --until 2024-01-23T00:00Z");
    world.assert_finds(found, &["parser 1.2.0"]).says("1.1.0 is good");
    assert_eq!(world.ok("git status --porcelain --ignored"), "");
    world.deps("--since yesterday").aborts("the same versions");
    Some(())
}
for_managers!(a_project_with_no_lock_is_searched_by_date: Uv Cargo Npm; Pip Poetry Pnpm);

#[test]
fn a_test_that_installs_other_versions_gives_no_verdict() {
    let Some(world) = World::upgraded(Uv, "web^1.0.0", ["web 1.0.0", "web 1.1.0 bad"]) else {
        return;
    };
    let outcome = world.deps("--setup 'uv pip install -q -U web'").exits(125);
    assert_eq!(outcome.says("it got web 1.1.0, which it did not ask for").stdout, "");
}

#[test]
fn the_examples_of_the_manual_run_and_lead_on_to_the_commit_upstream() {
    let releases = ["express 4.0.0 qs^6.14.0, qs 6.14.0", "qs 6.14.1 bad fresh"];
    let Some(world) = World::upgraded(Npm, "express^4.0.0", releases) else { return };
    world.ok(
        "git update-ref refs/remotes/origin/main HEAD~; npm pkg set scripts.test='node check.js'",
    );
    let page = std::fs::read_to_string(project().join("docs/upgrades.md")).unwrap();
    let said = Vec::from_iter(
        blocks(&page, "sh").map(|it| world.assert_finds(world.sh(it), &["qs 6.14.1"]).stderr),
    );
    blocks(&page, "text").for_each(|promised| assert_shows(&said[0], promised, "upgrades.md"));

    let said = &said[0];
    let offer = said.lines().skip_while(|it| !it.contains("git clone")).take(2);
    let offer = &Vec::from_iter(offer).join("\n");
    let culprit = world.ok(r#"git init -q ../qs; cd ../qs
        save() { git add -A; git commit -qm "$1"; }
        echo '{"name": "qs", "version": "6.14.0"}' >package.json; echo >index.js; save Start; git tag qs-6.14.0
        echo "throw new Error('out of order')" >index.js; save Break; git rev-parse HEAD
        echo >notes; save Note; git tag qs-6.14.1"#);
    assert_eq!(world.ok(&offer.replace("https://example.invalid/qs", "../qs")), culprit);
}
