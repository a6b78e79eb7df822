//! However a repository is set up, a probe's files are those that `git checkout` writes there.

use crate::*;

/// Five commits, in each of which every data file changes. `lib` is a repository to be a submodule.
const HISTORY: &str = r#"
git config --global protocol.file.allow always
git config --global advice.detachedHead false
history() {
    for n in 0 1 2 3 4; do
        rm -rf shape; mkdir -p app/deep other
        case $n in 0|3) echo file >shape;; 1) ln -s app shape;; *) mkdir shape; echo in >shape/f;; esac
        for file in app/a.txt app/deep/b.dat other/c.txt top.dat; do
            printf 'plain %s\n$Id$\n' $n >$file
        done
        eval "${1:-}"
        git add -A; git commit -qm c$n; git tag c$n
    done
}
rot() { git config "$@" filter.x.smudge 'tr a-z n-za-m'; git config "$@" filter.x.clean 'tr a-z n-za-m'; }
filtered() { echo '*.dat filter=x' >.gitattributes; }
library() { git init -q ../$1; (cd ../$1; history); }
with_library() { library lib; git submodule -q add ../lib app/lib; history 'git -C app/lib checkout -q c$n'; }
become() { cd ..; mv repo upstream; git clone -q "$@" file://$PWD/upstream repo; cd repo; }
git init -q repo; cd repo
"#;

/// Lists a work tree. The user's own untracked files are called `mine…`.
const MANIFEST: &str = r#"
find . -name .git -prune -o -name "${EXCEPT:-.git}" -prune -o -type d -printf '%p/\n' \
    -o -type l -printf '%p -> %l\n' -o -printf '%m ' -exec cksum {} \; | sort
git submodule status --recursive | cut -c1-41"#;

/// What the next probe must not see.
const MESS: &str = "echo x | tee stray app/stray >>app/a.txt; mkdir -p other/x; chmod 600 top.dat; \
                    mv app/deep app/moved; git config filter.x.smudge cat; true";

/// The code with which a set-up says that this git lacks its feature.
const TOO_OLD: i32 = 77;

/// `prepare` runs in the new `repo`. It may leave variables to export in `../env`.
fn assert_same_files(prepare: &str) {
    let sandbox = Sandbox::new();
    sandbox.script("manifest", MANIFEST);
    sandbox.write("env", "");
    let prepared = sandbox.sh(&format!("set -e; {HISTORY}{prepare}"));
    if prepared.status.code() == Some(TOO_OLD) {
        return;
    }
    prepared.exits(0);
    let before = sandbox.snapshot("repo");
    let result = sandbox.sh(&format!(
        ". ./env; mkdir -p seen; verify --git repo --good c0 --bad c4 --boundary c4 -- \
         sh -c '$WORK/manifest >$WORK/seen/$(git describe --tags {{name}}); {MESS}'"
    ));
    let result = result.exits(1).json();
    assert_eq!((&result["checked"], &result["unknown"]), (&5.into(), &0.into()), "{result:#}");
    assert!(sandbox.snapshot("repo") == before, "the user's repository has changed");

    // The copy takes the original's path, on which settings may depend.
    sandbox.ok("mv repo original; cp -a original repo");
    for commit in ["c0", "c1", "c2", "c3", "c4"] {
        let expected = sandbox.ok(&format!(
            ". ./env; cd repo
            if [ -e HEAD ]; then
                [ -e ../tree ] || git --git-dir=. worktree add -q --detach ../tree c4; cd ../tree
            fi
            git checkout -qf {commit}; git submodule -q update --init --recursive
            EXCEPT='mine*' ../manifest"
        ));
        assert_eq!(sandbox.ok(&format!("cat seen/{commit}")), expected, "at {commit}");
    }
}

macro_rules! setups {
    ($($name:ident $(needs $program:literal)?: $prepare:expr;)*) => {$(
        #[test]
        fn $name() {
            $(if firstbad_tests::optional($program, stringify!($name)).is_none() { return; })?
            assert_same_files($prepare);
        }
    )*};
}

setups! {
    plain: "history";
    line_ends_and_no_links: "history; git config core.autocrlf true; git config core.symlinks false";
    attributes_in_the_git_directory: "history; mkdir -p .git/info; echo '*.txt ident eol=crlf' >.git/info/attributes";
    attributes_in_an_untracked_file:
        "history; echo '*.txt eol=crlf' >mine; git config core.attributesFile mine";
    a_filter_that_is_included_for_the_repository:
        "rot -f $WORK/inc; git config --global includeIf.gitdir:$WORK/.path $WORK/inc; filtered; history";
    a_filter_that_is_included_for_the_scratch_directory:
        "GIT_CONFIG_GLOBAL=/dev/null git config user.name && exit 77
         filtered; history; rot -f $WORK/inc; git config --global includeIf.gitdir:$TMPDIR/.path $WORK/inc";
    an_include_that_a_later_line_overrules:
        "history; git config -f $WORK/inc core.autocrlf true
         printf '[includeIf \"gitdir:%s/\"]\\npath=%s\\n[core]\\nautocrlf=false\\n' $WORK $WORK/inc >>~/.gitconfig";
    a_filter_of_one_work_tree:
        "filtered; history; cd ..; mv repo main; cd main; git config extensions.worktreeConfig true
         git worktree add -q --detach ../repo; cd ../repo; rot --worktree";
    settings_in_the_environment:
        r#"filtered; history
           echo "export GIT_CONFIG_PARAMETERS=\"'filter.x.smudge=tr '\\\\''a'\\\\'' b' 'filter.x.clean=tr b a' 'core.hookspath=/none'\"" >../env"#;
    a_filter_with_a_key_and_a_store:
        r#"mkdir .git/x; echo n-za-m >.git/x/key; filtered
           for way in smudge clean; do
               git config filter.x.$way 'd=$(git rev-parse --git-common-dir)/x; echo >>$d/log; tr a-z $(cat $d/key)'
           done; history"#;
    a_tracked_filter_that_is_written_last:
        r#"printf '#!/bin/sh\ntr a-z n-za-m\n' >zz.sh; chmod +x zz.sh; filtered
           git config filter.x.smudge ./zz.sh; git config filter.x.clean ./zz.sh; history"#;
    an_untracked_filter_and_key:
        r#"filtered; history; mkdir mine; echo 'tr a-z "$(cat $1)"' >mine/f; echo A-Z >mine/key
           git config filter.x.smudge 'sh $PWD/mine/f "$(git rev-parse --show-toplevel)/mine/key"'; git config filter.x.clean 'tr A-Z a-z'"#;
    a_filter_that_imports_a_tracked_module:
        r#"export PYTHONDONTWRITEBYTECODE=1; echo 'export PYTHONDONTWRITEBYTECODE=1' >../env
           mkdir zz; echo 'import sys; print(sys.stdin.read().swapcase(), end="")' >zz/a.py; echo 'import a' >zz/f.py
           filtered; git config filter.x.smudge 'python3 zz/f.py'; git config filter.x.clean 'python3 zz/f.py'; history"#;
    filters_outside_the_work_tree:
        r#"filtered; history; mkdir -p .git/hooks; printf '#!/bin/sh\ntr a-z n-za-m' | tee ../rot .git/hooks/rot
           chmod +x ../rot .git/hooks/rot; git config filter.x.smudge '.git/hooks/rot | "../rot" | ../rot'
           git config filter.x.clean ../rot"#;
    a_filter_that_is_missing: "filtered; history; git config filter.x.smudge no-such-filter";
    git_crypt needs "git-crypt": "git-crypt init; echo '*.dat filter=git-crypt' >.gitattributes; history";
    lfs needs "git-lfs": "git lfs install --local; git lfs track '*.dat'; history";
    lfs_with_its_store_elsewhere needs "git-lfs":
        "git lfs install; git config lfs.storage big; git lfs track '*.dat'; history";
    lfs_that_is_off: "echo '*.dat filter=lfs' >.gitattributes; history";
    sparse_cone: "history; git sparse-checkout init --cone; git sparse-checkout set app/deep";
    sparse_patterns:
        "history; git config core.sparseCheckout true; printf '*.dat\\n/app/\\n' >.git/info/sparse-checkout; git read-tree -mu HEAD";
    // With a sparse index, git loses a file that takes the place of a folder outside the cone.
    sparse_index: "history 'rm -r shape'; git sparse-checkout init --cone --sparse-index || exit 77; git sparse-checkout set app";
    sparse_and_partial_with_no_remote:
        "history; git config uploadpack.allowFilter true; become --filter=blob:none --sparse
         git sparse-checkout set app; for n in 0 1 2 3 4; do git checkout -q c$n; done; rm -rf ../upstream";
    partial_with_a_relative_remote:
        "history; git config uploadpack.allowFilter true; become --filter=tree:0; git remote set-url origin ../upstream";
    a_replaced_file: "history; git replace $(git rev-parse c2:top.dat) $(echo other | git hash-object -w --stdin)";
    replacements_turned_off:
        "history; git replace $(git rev-parse c2:top.dat) $(echo other | git hash-object -w --stdin)
         git config core.useReplaceRefs false";
    borrowed_objects: "history; cd ..; mv repo upstream; git clone -q --shared upstream repo";
    a_git_directory_elsewhere: "history; become --separate-git-dir $WORK/elsewhere";
    a_named_work_tree: "history; git config core.worktree $PWD; git config core.splitIndex true";
    reftable: "rm -rf .git; git init -q --ref-format=reftable || exit 77; history";
    bare: "history; become --bare; git config core.autocrlf true";
    a_mirror_with_no_settings: "history; become --mirror; rm config";
    bare_and_only_if_named: "history; become --bare; git config --global safe.bareRepository explicit";
    a_submodule: "with_library; git -C app/lib config core.autocrlf true; rm -rf ../lib";
    a_submodule_that_was_never_initialised: "with_library; become; git config core.autocrlf true";
    a_submodule_that_is_turned_off: "with_library; become; git config submodule.app/lib.update none";
    odd_names: r#"history 'echo $n >"$(printf "t\tb\n\377 é")$n"'"#;
}
