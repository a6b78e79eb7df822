//! Projects in which the plain way leads to an innocent package, or to a command that does not work.

use crate::world::*;

const FROM_1_2: &str = "parser 1.1.0, parser 1.2.0 bad, parser 1.3.0 bad";

#[test]
fn a_constraint_does_not_hide_the_releases_below_it() {
    let Some(world) =
        World::upgraded(Uv, "web^1.0.0", ["web 1.0.0 parser^1.0.0, parser 1.0.0", FROM_1_2])
    else {
        return;
    };
    world.ok(r#"printf '[tool.uv]\nconstraint-dependencies = ["parser>=1.3"]\n' >>pyproject.toml"#);
    world.assert_finds(world.deps(""), &["parser 1.2.0"]).says("own ranges must change");
    assert!(world.result()["hold_back"].is_null());
}

#[test]
fn a_part_that_only_fails_beside_another_version_of_its_owner_is_not_blamed() {
    let Some(world) = World::upgraded(Uv, "model^1.0.0", crate::PAIR) else { return };
    world
        .assert_finds(world.sh("firstbad deps -- 'python check.py 2>/dev/null'"), &["model 1.2.0"]);
}

#[test]
fn a_bad_part_is_blamed_and_not_the_owner_that_pins_it() {
    let new = "model 1.1.0 engine=1.1.0, engine 1.1.0, model 1.2.0 engine=1.2.0, engine 1.2.0 bad";
    let Some(world) = World::upgraded(
        Npm,
        "model^1.0.0 engine^1.0.0",
        ["model 1.0.0 engine=1.0.0, engine 1.0.0", new],
    ) else {
        return;
    };
    world.assert_finds(world.deps(""), &["engine 1.2.0"]);
    world.assert_held_back();
}

#[test]
fn a_release_that_passed_by_chance_is_not_called_good() {
    let Some(world) =
        World::upgraded(Uv, "web^1.0.0", ["web 1.0.0", "web 1.1.0 bad, web 1.2.0 bad"])
    else {
        return;
    };
    let passes_twice =
        "grep -q 1.1.0 uv.lock && echo >>$WORK/runs && [ $(wc -l <$WORK/runs) -le 2 ]";
    let outcome = world.sh(&format!("firstbad deps -- '{passes_twice} || python check.py'"));
    assert_eq!(outcome.exits(1).says("both passed and failed with").stdout, "");
}

#[test]
fn a_release_that_failed_by_chance_is_not_blamed() {
    let Some(world) = World::upgraded(Uv, "web^1.0.0", ["web 1.0.0", "web 1.1.0, web 1.2.0 bad"])
    else {
        return;
    };
    let fails_twice =
        "grep -q 1.1.0 uv.lock && echo >>$WORK/runs && [ $(wc -l <$WORK/runs) -le 2 ] && exit 1";
    let outcome =
        world.sh(&format!("firstbad deps -- '{fails_twice}; python check.py >/dev/null 2>&1'"));
    assert_eq!(outcome.exits(1).says("both passed and failed with").stdout, "");
}

#[test]
fn a_package_that_insists_on_the_cause_is_held_back_with_it() {
    for manager in [Uv, Cargo] {
        let old = "web 1.0.0 parser^1.0.0, parser 1.0.0, clock 1.0.0";
        let new = format!("{FROM_1_2}, web 1.1.0 parser^1.3.0, clock 1.1.0");
        let Some(world) = World::upgraded(manager, "web^1.0.0 clock^1.0.0", [old, &new]) else {
            return;
        };
        world.assert_finds(world.deps(""), &["parser 1.2.0"]);
        world.assert_held_back();
    }
}

#[test]
fn the_overrides_of_a_pnpm_workspace_stay_in_force() {
    let Some(world) = World::new(
        Pnpm,
        "web 1.0.0 parser^1.0.0 zone^1.0.0, parser 1.0.0, zone 1.0.0, zone 1.1.0 bad",
    ) else {
        return;
    };
    world.sandbox.write("app/pnpm-workspace.yaml", "overrides:\n  zone: 1.0.0\n");
    world.manifest_in(".", "web^1.0.0", "web");
    world.lock();
    world.publish("parser 1.1.0 bad");
    world.lock();
    world.assert_finds(world.deps(""), &["parser 1.1.0"]);
    world.assert_held_back();
}

#[test]
fn the_requirements_that_include_the_changed_ones_are_installed_too() {
    let Some(world) = World::new(Pip, "web 1.0.0, web 1.1.0 bad, tool 1.0.0") else { return };
    world.manifest_in(".", "", "tool web");
    world.ok(r"echo web==1.0.0 >requirements.txt; printf -- '-r requirements.txt\ntool==1.0.0\n' >requirements-dev.txt
        git add -A; git commit -qm Start; echo web==1.1.0 >requirements.txt");
    world.assert_finds(world.deps(""), &["web 1.1.0"]).says("of requirements-dev.txt");
}

#[test]
fn an_optional_group_of_poetry_that_the_user_has_is_in_every_probe() {
    let Some(world) = World::new(Poetry, "web 1.0.0") else { return };
    world.manifest_in(".", "", "web");
    world.ok(
        r#"echo "group.docs = {optional = true, dependencies = {web = '^1'}}" >>pyproject.toml"#,
    );
    world.lock();
    world.publish("web 1.1.0 bad");
    world.lock();
    world.ok("uv venv -q; poetry install -q --with docs");
    world.assert_finds(world.deps(""), &["web 1.1.0"]);
}
