//! What is too much to copy, or cannot be.

use crate::*;

#[test]
fn a_folder_that_is_too_large_is_left_out_and_named() {
    let sandbox = totals();
    sandbox.ok("cd repo; mkdir build; truncate -s 20G build/data; echo 4 >want.log");
    let line = "firstbad commit c0 -- '[ ! -e build ] && grep -f want.log total'";
    assert_finds(&sandbox, in_repo(&sandbox, line), 3).says("lack of room: build. --copy");
}

#[test]
fn a_crowd_of_loose_files_is_left_out_as_one() {
    let sandbox = totals();
    sandbox.ok("cd repo; mkdir build; echo 4 >build/want; truncate -s 5M $(seq -f %g.log 1000)");
    let line = "firstbad commit c0 -- '[ ! -e 1.log ] && grep -f build/want total'";
    assert_finds(&sandbox, in_repo(&sandbox, line), 3).says("lack of room: *.log. --copy");
}

#[test]
fn a_build_folder_outside_that_is_too_large_is_refused() {
    let sandbox = totals();
    sandbox.ok("mkdir out; echo $PWD/repo >out/cache; truncate -s 20G out/data");
    in_repo(&sandbox, "firstbad commit c0 -- make -C ../out").aborts("too large to copy");
}

#[test]
fn odd_files_stop_nothing_and_no_one_else_can_read_the_copy() {
    let sandbox = totals();
    sandbox.ok(r#"cd repo; mkfifo pipe; git init -q nested; echo 4 >nested/want; ln -s loop loop
        python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("socket")'
        mkdir closed; touch closed/file secret; chmod 0 secret; chmod 500 closed"#);
    let is_private = "[ $(stat -c %a $TMPDIR/firstbad-*) = 700 ] && [ ! -e nested/.git ]";
    let line =
        format!("firstbad commit c0 -- '{is_private} || exit 128; grep -f nested/want total'");
    assert_finds(&sandbox, in_repo(&sandbox, &line), 3);
    sandbox.assert_no_scratch();
    sandbox.ok("chmod 700 repo/closed");
}

#[test]
fn a_work_directory_in_the_tree_is_not_copied_into_itself() {
    let sandbox = totals();
    let line =
        "firstbad commit c0 -j 3 --work-dir build -- '[ -z \"$(ls build)\" ] && grep 4 {}/total'";
    assert_finds(&sandbox, in_repo(&sandbox, line), 3);
}

#[test]
fn an_install_into_an_environment_that_is_not_copied_is_refused() {
    let sandbox = totals();
    sandbox.script("bin/pip", "touch $WORK/installed");
    let search = |setup| {
        in_repo(
            &sandbox,
            &format!("PATH=$WORK/bin:$PATH firstbad commit c0 --setup '{setup}' -- grep 4 total"),
        )
    };
    for setup in ["pip install -e .", "true && python3 -m pip install ."] {
        search(setup).aborts("--target {tmp}");
    }
    assert!(!sandbox.path("installed").exists());
    assert_finds(&sandbox, search("pip install --target {tmp} ."), 3);
}
