//! The example of `docs/architecture.md`, whose names are promised to programs.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use firstbad_bisect_run::{Builds, Events, Test};

#[test]
fn the_example_of_the_manual_finds_the_first_bad_build() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    std::env::set_current_dir(&folder)?;
    fs::write("versions.txt", "10\n20\n30\n40\n50\n")?;
    fs::write("check.sh", "#!/bin/sh\ntest $1 -lt 40\n")?;
    fs::set_permissions("check.sh", fs::Permissions::from_mode(0o755))?;

    let mut options = firstbad_bisect_run::Options::default();
    options.testbed.history.builds = Some(Builds::List("versions.txt".into()));
    options.testbed.judge.test = Some(Test::Command(vec!["./check.sh".into(), "{}".into()]));
    let outcome = firstbad_bisect_run::run(&options, &Events::default())?;
    println!("{:?}", outcome.result.first_bad);

    assert_eq!(outcome.result.first_bad.as_deref(), Some("40"));
    let page = include_str!("../../../docs/architecture.md");
    let example = page.split("```").find_map(|block| block.strip_prefix("rust\n")).unwrap();
    let indented = String::from_iter(example.lines().map(|line| format!("    {line}\n")));
    assert!(include_str!("manual.rs").contains(&indented), "the manual shows another program");
    Ok(())
}
