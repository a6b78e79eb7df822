//! For `scripts/bench`: the time to read two large locks of each manager, and to write one mix.

use std::path::Path;
use std::time::Instant;

use firstbad_packages::{Project, Upgrades};

const PACKAGES: usize = 3000;
const DIRECT: usize = 100;

/// Each package needs four later ones, and every second one differs between the sides.
fn lock(file: &str, side: usize) -> String {
    let version = |at: usize| format!("1.{}.{}", at % 2 * side, at % 7);
    let needs = |at: usize| (1..=4).map(move |it| at + it * 25).filter(|&it| it < PACKAGES);
    let list =
        |all: &mut dyn Iterator<Item = usize>, gap: &str, one: &dyn Fn(usize, String) -> String| {
            Vec::from_iter(all.map(|at| one(at, version(at)))).join(gap)
        };
    let all = |gap, one: &dyn Fn(usize, String) -> String| list(&mut (0..PACKAGES), gap, one);
    let hash = "0".repeat(64);
    let files = |line: &str| line.replace("HASH", &hash).repeat(10);
    match file {
        "package-lock.json" => {
            let ranges = |it: &mut dyn Iterator<Item = usize>| {
                list(it, ",", &|at, _| format!(r#""p{at}": "^1.0.0""#))
            };
            let entries = all(",", &|at, it| {
                format!(
                    r#""node_modules/p{at}": {{"version": "{it}", "integrity": "{hash}", "dependencies": {{{}}}}}"#,
                    ranges(&mut needs(at))
                )
            });
            format!(
                r#"{{"lockfileVersion": 3, "packages": {{"": {{"dependencies": {{{}}}}}, {entries}}}}}"#,
                ranges(&mut (0..DIRECT))
            )
        }
        "pnpm-lock.yaml" => format!(
            "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies: {{{}}}\npackages:\n{}\nsnapshots:\n{}\n",
            list(&mut (0..DIRECT), ", ", &|at, it| format!(
                "p{at}: {{specifier: ^1.0.0, version: {it}}}"
            )),
            all("\n", &|at, it| format!("  p{at}@{it}:\n    resolution: {{integrity: x{hash}}}")),
            all("\n", &|at, it| format!(
                "  p{at}@{it}:\n    dependencies: {{{}}}",
                list(&mut needs(at), ", ", &|at, it| format!("p{at}: {it}"))
            )),
        ),
        "Cargo.lock" | "uv.lock" => {
            let is_uv = file == "uv.lock";
            let need =
                |at, _| if is_uv { format!("{{ name = 'p{at}' }}") } else { format!("'p{at}'") };
            let (head, source) = match is_uv {
                true => (
                    "1\n[[package]]\nsource = { virtual = '.' }",
                    format!(
                        "source = {{ registry = 'x' }}\nwheels = [\n{}]",
                        files("    { url = 'x', hash = 'HASH' },\n")
                    ),
                ),
                false => ("4\n[[package]]", format!("source = 'registry+x'\nchecksum = '{hash}'")),
            };
            let entries = all("\n", &|at, it| {
                format!(
                    "[[package]]\nname = 'p{at}'\nversion = '{it}'\n{source}\ndependencies = [{}]",
                    list(&mut needs(at), ", ", &need)
                )
            });
            format!(
                "version = {head}\nname = 'app'\nversion = '0'\ndependencies = [{}]\n{entries}\n",
                list(&mut (0..DIRECT), ", ", &need)
            )
        }
        "poetry.lock" => {
            let files = files("    {file = 'x', hash = 'HASH'},\n");
            let entry = |at, it| {
                format!(
                    "[[package]]\nname = 'p{at}'\nversion = '{it}'\ngroups = ['main']\nfiles = [\n{files}]\n[package.dependencies]\n{}",
                    list(&mut needs(at), "\n", &|at, _| format!("p{at} = '*'"))
                )
            };
            all("\n", &entry) + "\n[metadata]\nlock-version = '2.1'\n"
        }
        _ => all("\n", &|at, it| format!("p{at}=={it}{}", files(" \\\n    --hash=sha256:HASH"))),
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let top = tempfile::tempdir()?;
    std::fs::write(top.path().join("package.json"), "{}")?;
    println!("| Lock of {PACKAGES} packages | Size | Upgrades | Time |\n| --- | --- | --- | --- |");
    for file in [
        "uv.lock",
        "poetry.lock",
        "requirements.txt",
        "package-lock.json",
        "pnpm-lock.yaml",
        "Cargo.lock",
    ] {
        let (project, texts) =
            (Project::of_lock(top.path(), Path::new(file))?, [0, 1].map(|side| lock(file, side)));
        let (manager, site) = (
            project.manager,
            project.site(top.path(), top.path(), &Vec::new(), Default::default()),
        );
        let start = Instant::now();
        let [old, new] = texts.each_ref().map(|text| manager.read(text, &|_| None));
        let upgrades = Upgrades::new([old?, new?], project.ecosystem);
        let chosen = Vec::from_iter((0..upgrades.names.len()).map(|at| at % 2 == 0));
        manager.write(&site, &upgrades.mix(&chosen))?;
        let (seconds, megabytes) = (start.elapsed().as_secs_f64(), texts[1].len() as f64 / 1e6);
        println!("| `{file}` | {megabytes:.1} MB | {} | {seconds:.2} s |", chosen.len());
    }
    Ok(())
}
