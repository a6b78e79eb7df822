//! A program that was written against the released libraries.

use firstbad_cli::{Args, EXIT_ZERO, Group, OUT, Spec, console};
use firstbad_harness::flags::JUDGE;
use firstbad_harness::{Harness, Judge, Plan};
use firstbad_history::History;
use firstbad_history::flags::HISTORY;
use firstbad_probe::Finish;
use firstbad_probe::flags::MANY_PROBES;
use firstbad_search::bisect::{Bisect, Finding};
use firstbad_verdict::Exit;

static SPEC: Spec = Spec {
    name: "mine",
    about: "search a list",
    usage: &[],
    takes_command: true,
    groups: &[HISTORY, JUDGE, MANY_PROBES, Group { title: "Answer", flags: &[OUT, EXIT_ZERO] }],
    exits: &[],
    examples: &[],
};

#[test]
fn a_search_can_still_be_made_of_flags() {
    let folder = tempfile::tempdir().unwrap();
    let [list, journal, out] = ["list", "journal", "out"].map(|name| folder.path().join(name));
    std::fs::write(&list, "1\n2\n3\n4\n5\n").unwrap();
    let files = [("--list", &list), ("--journal", &journal), ("--out", &out)];
    let files = files.into_iter().flat_map(|(flag, path)| [flag.into(), path.into()]);
    let test = ["--exit-zero", "--", "test", "{}", "-lt", "4"].map(Into::into);
    let args =
        Args::parse(&SPEC, ["bin/mine".into()].into_iter().chain(files).chain(test)).unwrap();

    for (max_probes, finish, reused) in [(3, Finish::OutOfProbes, 0), (9, Finish::Done, 3)] {
        let history = History::from_args(&args, false).unwrap();
        let plan = Plan::new(&args, history, Judge::from_args(&args).unwrap()).unwrap();
        let harness = Harness::new(&plan, false).unwrap();
        let mut driver = plan.driver(&harness).unwrap();
        let mut search = Bisect::new(&plan.history.graph, Default::default());
        driver.max_probes = max_probes;
        driver.replay_with_dispute(&mut search);
        assert_eq!((driver.drive(&mut search).unwrap(), driver.reused()), (finish, reused));
        assert_eq!(matches!(search.finding(), Finding::Found { culprit: 3, .. }), reused > 0);

        let runs: Vec<_> = driver.records.iter().map(|record| plan.run(record).name).collect();
        assert_eq!(plan.answer.give(&runs, Exit::No).unwrap(), Exit::Yes);
        assert_eq!(std::fs::read_to_string(&out).unwrap().lines().count(), runs.len() + 2);
        let line = plan.command_line("other", &[EXIT_ZERO], &["-v"]);
        assert_eq!(line, "bin/other --exit-zero -v -- test '{}' -lt 4");
    }
    (0..2).for_each(|_| console::warn("once"));
    assert_eq!(console::warnings(), ["once"]);
}
