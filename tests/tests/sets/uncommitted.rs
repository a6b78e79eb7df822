use crate::*;

const UNCOMMITTED: &str = "--git repo --uncommitted";
const TIMES: &str = "find repo -printf '%p %T@ %m\\n' | sort";

#[test]
fn staged_unstaged_and_untracked_changes_count_and_nothing_is_touched() {
    let sandbox = two_commits("seq 9 >f; seq 5 >gone; echo '*.log' >.gitignore", "seq 3 >g");
    sandbox.ok("cd repo; git gc -q; sed -i s/2/two/ f; git add f; sed -i s/8/eight/ f; rm gone
        mkdir new; echo y >'new/한 글'; echo x >staged; git add staged; : >a.log");
    let before = (sandbox.snapshot("repo"), sandbox.ok(TIMES));
    let test = "[ ! -e a.log ] || exit 125; ! { grep -q two f && grep -q eight f && [ -e new ]; }";
    let result = search(&sandbox, UNCOMMITTED, test).exits(0).json();
    assert_eq!(culprits(&result), ["f:2 cause", "f:8 cause", "new/한 글 cause"]);
    assert_eq!(result["items"], 5);
    assert!((sandbox.snapshot("repo"), sandbox.ok(TIMES)) == before);
    sandbox.ok("cd repo; git stash -qu; git apply ../repro; rm a.log; ! ../test");
}

#[test]
fn the_test_and_our_own_files_are_no_items() {
    let sandbox = two_commits("seq 9 >f", "seq 3 >g");
    sandbox.script("repo/run", "sh check.sh");
    sandbox.write("repo/check.sh", "! grep -q eight f");
    sandbox.ok("sed -i 's/2/two/; s/8/eight/' repo/f");
    let flags = "--journal j --logs logs --out out.json --repro p --work-dir scratch";
    for reused in [false, true] {
        sandbox
            .sh(&format!(
                "cd repo; set-bisect --git . --uncommitted {flags} -- ./run check.sh 2>err"
            ))
            .exits(0);
        let result = sandbox.json("repo/out.json");
        assert_eq!((culprits(&result), &result["items"]), (vec!["f:8 cause".into()], &json!(2)));
        assert_eq!(result["reused"] == result["probe_count"], reused);
    }
}

#[test]
fn line_ends_and_modes_count_as_git_counts_them() {
    let sandbox = two_commits(r"printf 'a\r\nb\r\nc\r\n' >dos", r"printf 'a\nb\nc\n' >unix");
    sandbox.ok(r"cd repo; git config core.autocrlf true; git config core.filemode false
        printf 'A\r\nb\r\nC\r\n' | tee dos >unix; chmod +x dos");
    let result =
        search(&sandbox, UNCOMMITTED, "! { grep -q C dos && grep -q A unix; }").exits(0).json();
    assert_eq!(culprits(&result), ["dos:3 cause", "unix:1 cause"]);
    assert_eq!(result["items"], 4);
}

#[test]
fn a_new_lfs_file_reaches_the_probes_and_not_the_users_store() {
    let Some(_) = optional("git-lfs", "uncommitted LFS files") else { return };
    let sandbox =
        two_commits("git lfs install --local; git lfs track '*.bin'; echo 1 >a.bin", "seq 3 >f");
    sandbox.ok("cd repo; echo broken >a.bin; seq 4 >f");
    let before = sandbox.snapshot("repo/.git/lfs/objects");
    let result = search(&sandbox, UNCOMMITTED, "! grep -q broken a.bin").exits(0).json();
    assert_eq!(culprits(&result), ["a.bin:2 cause"]);
    assert!(sandbox.snapshot("repo/.git/lfs/objects") == before);
}

#[test]
fn a_repository_with_no_commit_yet_or_with_another_inside_works() {
    let sandbox = Sandbox::new();
    sandbox
        .ok("git init -q repo; cd repo; touch a b c; git add a; git init -q inner; touch inner/x");
    let outcome = search(&sandbox, UNCOMMITTED, "[ ! -e b ]").exits(0);
    assert_eq!(culprits(&outcome.says("inner/ is a repository of its own").json()), ["b cause"]);
}

#[test]
fn when_head_is_good_the_offered_command_finds_the_change() {
    let sandbox = two_commits("seq 9 >f", "seq 3 >g");
    sandbox.ok("sed -i 's/2/two/; s/8/eight/' repo/f");
    let outcome = sandbox.sh("cd repo; firstbad commit -- '! grep -q eight f'").exits(1);
    let offer = outcome.stderr.lines().last().unwrap();
    assert!(offer.starts_with("  firstbad hunk -- "), "{offer}");
    assert_eq!(sandbox.ok("cd repo; firstbad hunk"), "f:8");
    assert_eq!(sandbox.ok(&format!("cd repo; {offer}")), "f:8");
}

#[test]
fn no_output_replaces_a_tracked_file() {
    let sandbox = two_commits("seq 9 >f", "seq 3 >g");
    sandbox.write("repo/f", "my work");
    for flag in ["--repro", "--out"] {
        sandbox.sh(&format!("cd repo; firstbad hunk {flag} f -- false")).aborts("would change f");
    }
    assert_eq!(sandbox.read("repo/f"), "my work");
}

#[test]
fn an_unfinished_merge_is_mentioned() {
    let sandbox = two_commits("seq 9 >f", "seq 8 >f");
    sandbox.ok(
        "cd repo; git checkout -qb side HEAD^; echo x >>f; git commit -qam side; ! git merge main",
    );
    search(&sandbox, UNCOMMITTED, "! grep -q === f").exits(0).says("some files are unmerged");
}
