use crate::*;

const HEAD: &str = "--git repo --hunks HEAD";
/// A file with three hunks that no test is about.
const NOISE: [&str; 2] = ["seq 30 >noise", "seq 30 | sed 's/^.5$/x/; s/^5$/x/' >noise"];

/// The search finds `expected` among `items`, and its patch makes the older side fail.
#[track_caller]
fn assert_finds([older, newer]: [&str; 2], test: &str, items: usize, expected: &[&str]) -> Sandbox {
    let sandbox = two_commits(&format!("{}; {older}", NOISE[0]), &format!("{}; {newer}", NOISE[1]));
    let before = sandbox.snapshot("repo");
    let result = search(&sandbox, HEAD, test).exits(0).json();
    assert_eq!(culprits(&result), expected);
    assert_has(&result, json!({"items": items + 3, "minimal": true, "proved": true}));
    assert!(sandbox.snapshot("repo") == before);
    sandbox.assert_no_scratch();
    sandbox.ok("cd repo; git checkout -q HEAD^; ../test; git apply ../repro; ! ../test; seq 30 | cmp - noise");
    sandbox
}

#[test]
fn a_hunk_comes_with_the_one_that_it_needs() {
    let older = "printf 'a = 1\\nb = 2\\nc = 3\\ntotal = a + c\\nd = 4\\n' >app.py";
    let newer = "printf 'a = 1\\ne = 5\\nb = 2\\nc = 3\\ntotal = e + c\\nd = 4\\nf = 6\\n' >app.py";
    let test = "python3 -c 'from app import total; assert total == 4, \"wrong\"'";
    let sandbox = assert_finds([older, newer], test, 3, &["app.py:2 needed", "app.py:5 cause"]);
    let outcome = search(&sandbox, "--git repo --hunks main", test).says("2 of 6 hunks cause it");
    let result = outcome.says("app.py:5    the cause\n  app.py:2    needed by it").json();
    assert_eq!(
        result["culprits"][1]["text"],
        "@@ -4 +5 @@ c = 3\n-total = a + c\n+total = e + c\n"
    );
    assert!(result["culprits"][0]["failure_without"].as_str().unwrap().contains("NameError"));
}

#[test]
fn line_ends_stay_as_they_are() {
    let files = [r"printf 'a\r\nb\r\nc\r\nd' >f", r"printf 'A\r\nb\r\nC\r\nd' >f"];
    let test = r"printf 'a\r\nb\r\nC\r\nd' | cmp -s - f && exit 1; ! grep -q C f";
    let sandbox = assert_finds(files, test, 2, &["f:3 cause"]);
    assert_eq!(sandbox.read("repo/f"), "a\r\nb\r\nC\r\nd");
}

#[test]
fn the_last_newline_is_a_hunk() {
    let files = [r"printf 'a\nb\nc\n' >f", r"printf 'A\nb\nc' >f"];
    assert_finds(files, "[ $(wc -l <f) = 3 ]", 2, &["f:3 cause"]);
    let files = [r"printf 'a\nb\nc' >f", r"printf 'A\nb\nc\nd\n' >f"];
    let sandbox = assert_finds(files, "! grep -q d f", 2, &["f:3 cause"]);
    assert_eq!(sandbox.read("repo/f"), "a\nb\nc\nd\n");
}

#[test]
fn a_whole_file_is_one_item() {
    let cases = [
        ("seq 100 >old", "git mv old new; sed -i '3d; 90d' new", "[ -e old ]", "new"),
        ("seq 100 >f", "rm f", "[ -e f ]", "f"),
        (":", "mkdir d; : >d/f", "[ ! -e d/f ]", "d/f"),
        (r"printf '\0a\nb\nc' >f", r"printf '\0A\nb\nC' >f", "! grep -qa C f", "f"),
        ("ln -s a f", "ln -sf b f", "[ $(readlink f) = a ]", "f"),
        ("seq 9 >f", "rm f; ln -s noise f", "[ ! -L f ]", "f"),
    ];
    for (older, newer, test, name) in cases {
        assert_finds([older, newer], test, 1, &[&format!("{name} cause")]);
    }
}

#[test]
fn a_mode_is_apart_from_the_edits() {
    let files = ["seq 9 >f; chmod +x f", "seq 2 10 >f; chmod -x f"];
    let sandbox = assert_finds(files, "[ -x f ]", 3, &["f cause"]);
    assert_eq!(sandbox.read("repo/f").lines().next(), Some("1"));
    assert_finds(files, "! grep -q 10 f", 3, &["f:9 cause"]).ok("[ -x repo/f ]");
}

#[test]
fn a_folder_may_take_the_place_of_a_file() {
    assert_finds(["seq 9 >f", "rm f; mkdir f; echo x >f/g"], "[ ! -e f/g ]", 2, &["f/g cause"]);
    assert_finds(["mkdir f; echo x >f/g", "rm -r f; seq 9 >f"], "[ ! -f f ]", 2, &["f cause"]);
}

#[test]
fn paths_may_have_spaces_hangul_and_quotes() {
    let files = ["mkdir '문 서'; seq 9 >'문 서/a \"b'", "sed -i 's/[28]/x&/' '문 서/a \"b'"];
    assert_finds(files, "! grep -q x8 */a*b", 2, &["문 서/a \"b:8 cause"]);
}

#[test]
fn lines_that_look_like_a_patch_are_text() {
    let newer = r"printf '1\n@@ -1 +1 @@\nindex 0..1\n2\n-- x\n3\n' >f";
    assert_finds(["seq 3 >f", newer], "! grep -q ' x' f", 2, &["f:5 cause"]);
}

#[test]
fn a_probe_sees_the_files_through_their_filters() {
    let older =
        "git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
        printf 'f filter=rot\\ng text eol=crlf\\n' >.gitattributes
        printf 'one\\ntwo\\nsix\\n' >f; printf 'a\\r\\nb\\r\\nc\\r\\n' >g";
    let newer = r"printf 'uno\ntwo\nseis\n' >f; printf 'A\r\nb\r\nC\r\n' >g";
    let test = r#"! { grep -q seis f && grep -q "C$(printf '\r')" g; }"#;
    assert_finds([older, newer], test, 4, &["f:3 cause", "g:3 cause"]);
}

#[test]
fn a_merge_goes_by_its_first_parent_and_a_range_by_its_ends() {
    let sandbox = two_commits("seq 9 >f", "sed -i s/1/one/ f");
    sandbox.ok("cd repo; git checkout -qb side HEAD^; sed -i 's/5/five/; s/9/nine/' f; git commit -qam side
        git checkout -q main; git merge -q --no-edit side");
    for (revision, items) in [("HEAD", 2), ("HEAD~2..HEAD", 3), ("HEAD~2..", 3)] {
        let source = format!("--git repo --hunks {revision}");
        let result = search(&sandbox, &source, "! grep -q nine f").exits(0).json();
        assert_eq!(
            (culprits(&result), &result["items"]),
            (vec!["f:9 cause".into()], &json!(items))
        );
    }
}

#[test]
fn a_root_commit_starts_from_nothing() {
    let sandbox = two_commits("echo 1 >a; echo 2 >b; echo 3 >c", "echo 4 >d");
    let result = search(&sandbox, "--git repo --hunks HEAD^", "[ ! -e b ]").exits(0).json();
    assert_eq!((culprits(&result), &result["items"]), (vec!["b cause".into()], &json!(3)));
    assert_eq!(sandbox.ok("mkdir new; cd new; git apply ../repro; ls"), "b");
}

#[test]
fn a_submodule_is_one_item() {
    let older =
        "git init -q ../lib; echo 1 >../lib/v; git -C ../lib add v; git -C ../lib commit -qm 1
        git -c protocol.file.allow=always submodule -q add ../lib; seq 9 >f";
    let sandbox = two_commits(older, "echo 2 >lib/v; git -C lib commit -qam 2; seq 2 10 >f");
    let result = search(&sandbox, HEAD, "grep -q 1 lib/v").exits(0).json();
    assert_eq!((culprits(&result), &result["items"]), (vec!["lib cause".into()], &json!(3)));
}

#[test]
fn the_hunks_in_files_that_the_test_reads_come_first() {
    let edit = |edit: &str| format!("for n in $(seq 64); do seq 40 | sed '{edit}' >f$n; done");
    let sandbox = two_commits(&format!("{}; touch $(seq 20)", edit("")), &edit("0~10s/$/x/"));
    let result = search(&sandbox, HEAD, "! grep -q 30x f41").exits(0).json();
    assert_eq!((culprits(&result), &result["items"]), (vec!["f41:30 cause".into()], &json!(256)));
    assert!(result["probe_count"].as_u64().unwrap() <= 7, "{result:#}");
}

#[test]
fn a_file_that_every_hunk_needs_is_soon_found_though_the_test_never_reads_it() {
    let edit = |edit: &str| format!("for n in $(seq 0 9); do seq 40 | sed '{edit}' >f$n; done");
    let sandbox = two_commits(&edit(""), &format!("{}; echo 1 >lib", edit("0~2s/$/x/")));
    let test = "cat f? >all; [ -e lib ] || ! grep -q x all || exit 125; ! grep -q 22x f5";
    let result = search(&sandbox, HEAD, test).exits(0).json();
    assert_eq!(culprits(&result), ["f5:22 cause", "lib needed"]);
    assert!(result["items"] == 201 && result["probe_count"].as_u64() <= Some(40), "{result:#}");
}

#[test]
fn a_file_that_is_copied_is_no_item() {
    let sandbox =
        two_commits("seq 9 >f; echo true >t.sh", "seq 2 10 >f; echo '! grep -q 10 f' >t.sh");
    let result = sandbox
        .sh("cd repo; set-bisect --git . --hunks HEAD --copy t.sh -- sh t.sh")
        .exits(0)
        .json();
    assert_eq!((culprits(&result), &result["items"]), (vec!["f:9 cause".into()], &json!(2)));
}

#[test]
fn an_incremental_build_sees_each_change() {
    let older = "seq 9 >a; seq 9 >b; echo out >.gitignore; printf 'out: a b\\n\\tcat a b >out\\n' >Makefile";
    let sandbox = two_commits(older, "sed -i '1~2s/$/a/' a; sed -i '1~2s/$/b/' b");
    let source = format!("{HEAD} --incremental --setup make -j 2");
    let result =
        search(&sandbox, &source, "! { grep -q 3a out && grep -q 7b out; }").exits(0).json();
    assert_eq!(culprits(&result), ["a:3 cause", "b:7 cause"]);
}

#[test]
fn a_partial_clone_fetches_into_our_own_store() {
    let sandbox = two_commits("seq 9 >f", "seq 2 10 >f");
    sandbox.ok("git -C repo config uploadpack.allowFilter true
        git clone -q --bare --filter=blob:none file://$WORK/repo part
        git clone -q --depth 1 file://$WORK/repo shallow");
    let before = sandbox.snapshot("part");
    let result = search(&sandbox, "--git part --hunks HEAD", "! grep -q 10 f").exits(0).json();
    assert_eq!(culprits(&result), ["f:9 cause"]);
    assert!(sandbox.snapshot("part") == before);
    search(&sandbox, "--git shallow --hunks HEAD", "true").aborts("git fetch --deepen");
    search(&sandbox, "--git part --uncommitted", "true").aborts("no work tree");
}

#[test]
fn a_hundred_thousand_hunks_work() {
    let sandbox = two_commits("seq 200000 >f", "sed -i '0~2s/$/x/' f");
    let result = search(&sandbox, HEAD, "! grep -qx 123456x f").exits(0).json();
    assert_eq!(
        (culprits(&result), &result["items"]),
        (vec!["f:123456 cause".into()], &json!(100_000))
    );
}

#[test]
fn no_hunks_are_an_error() {
    let sandbox = two_commits("seq 9 >f", "seq 8 >f");
    search(&sandbox, "--git repo --hunks HEAD..HEAD", "true").aborts("changes no file");
    search(&sandbox, "--git repo --uncommitted", "true").aborts("has no uncommitted changes");
    search(&sandbox, "--git repo --hunks nowhere", "true").aborts("names no commit");
    search(&sandbox, "--git repo", "true").aborts("needs --hunks REV");
}

#[test]
fn after_a_search_of_commits_no_more_need_be_typed() {
    let sandbox = two_commits("mkdir sub; seq 20 >sub/f", "sed -i '0~4s/$/x/' sub/f");
    sandbox.write("repo/sub/check.sh", "! grep -q 12x made\n");
    let found =
        sandbox.sh("cd repo/sub; git firstbad --setup 'cp f made' --timeout 9 -- sh check.sh");
    found.exits(0).says("Find the hunks at fault:\n  firstbad hunk\n");
    for flags in ["", "--repro ../../repro", "HEAD"] {
        let outcome = sandbox.sh(&format!("cd repo/sub; firstbad hunk {flags}")).exits(0);
        assert_eq!(outcome.says("--timeout 9").stdout, "sub/f:12\n");
    }
    assert!(sandbox.read("repro").contains("+12x"));
    sandbox.sh("cd repo; firstbad hunk").aborts("no search of commits is remembered");

    let found =
        sandbox.sh("bisect-run --git repo --good HEAD^ -- sh -c '! grep -q 8x sub/f'").exits(0);
    let offer = found.stderr.lines().find(|line| line.contains("set-bisect")).unwrap();
    assert_eq!(culprits(&sandbox.sh(offer).exits(0).json()), ["sub/f:8 cause"]);
}

#[test]
fn a_commit_of_one_hunk_offers_no_search() {
    let sandbox = two_commits("seq 20 >f", "sed -i 5s/$/x/ f");
    let outcome = sandbox.sh("cd repo; firstbad commit -- '! grep -q x f'").exits(0);
    assert!(!outcome.stderr.contains("firstbad hunk"), "{}", outcome.stderr);
}
