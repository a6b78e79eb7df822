//! Real build tools and package managers, in a tree where the user has seen the test fail.

use crate::*;

type Files = &'static [(&'static str, &'static str)];

const SUM: (&str, &str) = ("sum.c", "int total(void) { return TOTAL; }\n");
/// It writes where it was built, by a path that is compiled in.
const MAIN: (&str, &str) = (
    "main.c",
    "#include <stdio.h>\nint total(void);\n\
     int main(void) { fclose(fopen(OUT \"/ran\", \"w\")); return total() != 4; }\n",
);
const MANIFEST: &str = "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.8'\n\
    [build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n";
/// A build backend that needs no download, and generates a file as real ones do.
const BACKEND: &str = r#"import os, zipfile
def build_editable(folder, config_settings=None, metadata_directory=None):
    open("src/shop/_version.py", "w").write("")
    with zipfile.ZipFile(os.path.join(folder, "shop-1-py3-none-any.whl"), "w") as wheel:
        wheel.writestr("shop.pth", os.path.abspath("src"))
        wheel.writestr("shop-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: shop\nVersion: 1\n")
        wheel.writestr("shop-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("shop-1.dist-info/RECORD", "")
    return "shop-1-py3-none-any.whl"
"#;
const PYTHON: Files = &[
    ("pyproject.toml", MANIFEST),
    ("backend.py", BACKEND),
    ("src/shop/__init__.py", "from . import _version\ntotal = TOTAL\n"),
    ("check.py", "import shop\nassert shop.total == 4\n"),
];
const JAVASCRIPT: Files = &[
    (
        "package.json",
        r#"{"workspaces": ["lib"], "scripts": {"test": "tool"}, "dependencies": {"lib": "file:lib"}}"#,
    ),
    ("lib/package.json", r#"{"name": "lib", "version": "1.0.0", "bin": {"tool": "tool.js"}}"#),
    ("lib/tool.js", "#!/usr/bin/env node\nrequire('assert').equal(TOTAL, 4)\n"),
];

/// The user has run `prepare` once, and then `test`. `None` if a program is missing.
fn search(
    programs: &[&str],
    files: Files,
    prepare: &str,
    test: &str,
) -> Option<(Sandbox, Outcome)> {
    programs.iter().try_for_each(|program| optional(program, program).map(drop))?;
    let ignored = "build\ntarget\n*.o\napp\nran\n.venv\n_version.py\nnode_modules\n*lock*\n";
    let sandbox = project(3, |_| [files, &[(".gitignore", ignored)]].concat());
    let cargo = std::path::Path::new(env!("CARGO")).with_file_name("");
    let start = format!(
        "unset CARGO_TARGET_DIR VIRTUAL_ENV; export PATH={}:$PATH UV_OFFLINE=1 PIP_NO_INDEX=1 \
         npm_config_offline=true npm_config_update_notifier=false; [ ! -e ../env ] || . ../env/bin/activate",
        cargo.display()
    );
    in_repo(&sandbox, &format!("{start}; {prepare}")).exits(0);
    in_repo(&sandbox, &format!("{start}; ! {{ {test}; }}")).exits(0);
    let outcome = harmless(&sandbox, &format!("{start}; firstbad commit c0 -- '{test}'"));
    Some((sandbox, outcome))
}

/// It must be right with no cause to doubt old output.
fn assert_works(programs: &[&str], files: Files, prepare: &str, test: &str) {
    let Some((sandbox, outcome)) = search(programs, files, prepare, test) else { return };
    let outcome = assert_finds(&sandbox, outcome, 3);
    assert!(!outcome.stderr.contains("Old build output"), "{}", outcome.stderr);
}

#[test]
fn make() {
    const RULES: &str = "CFLAGS = -g -DOUT='\"$(CURDIR)\"'\napp: main.o sum.o\n\tcc -o $@ $^\n";
    assert_works(&["make", "cc"], &[("Makefile", RULES), SUM, MAIN], "true", "make && ./app");
}

#[test]
fn cmake_in_the_tree_and_beside_it() {
    const RULES: &str = "cmake_minimum_required(VERSION 3.10)\nproject(app C)\nenable_testing()\n\
        add_library(sum SHARED sum.c)\nadd_executable(app main.c)\ntarget_link_libraries(app sum)\n\
        target_compile_definitions(app PRIVATE OUT=\"${CMAKE_BINARY_DIR}\")\nadd_test(app app)\n";
    for (folder, generator) in [("build", "Ninja"), ("../out", "'Unix Makefiles'")] {
        let prepare = format!("cmake -B {folder} -G {generator}");
        let test = format!("cmake --build {folder} && ctest --test-dir {folder}");
        assert_works(&["cmake", "ninja"], &[("CMakeLists.txt", RULES), SUM, MAIN], &prepare, &test);
    }
}

#[test]
fn meson() {
    const RULES: &str = "project('app', 'c')\nout = '-DOUT=\"' + meson.current_build_dir() + '\"'\n\
        test('app', executable('app', 'main.c', 'sum.c', c_args: out))\n";
    let files: Files = &[("meson.build", RULES), SUM, MAIN];
    for test in ["ninja -C build && build/app", "meson test -C build"] {
        assert_works(&["meson", "ninja"], files, "meson setup build", test);
    }
}

#[test]
fn cargo_with_a_test_that_git_has_not_seen() {
    const FILES: Files = &[
        ("Cargo.toml", "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n"),
        ("src/lib.rs", "pub const SUM: u32 = TOTAL;\n"),
    ];
    let write = r#"std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/ran"), "").unwrap()"#;
    let prepare = format!(
        "mkdir tests; echo '#[test] fn sum() {{ {write}; assert_eq!(shop::SUM, 4) }}' >tests/new.rs"
    );
    assert_works(&["cc"], FILES, &prepare, "cargo test --offline --test new");
}

#[test]
fn cargo_with_a_target_that_other_projects_share() {
    const FILES: Files = &[
        ("Cargo.toml", "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n"),
        ("src/main.rs", "fn main() { assert_eq!(TOTAL, 4) }\n"),
    ];
    let prepare =
        r#"mkdir ../.cargo; echo "build.target-dir = '$WORK/all'" >../.cargo/config.toml"#;
    assert_works(&["cc"], FILES, prepare, "cargo build --offline && ../all/debug/shop");
}

#[test]
fn a_manager_that_finds_its_environment_by_the_projects_path() {
    let prepare = r#"python3 -m venv --without-pip ../cache; touch src/shop/_version.py
        echo $PWD/src >$(echo ../cache/lib/*/site-packages)/shop.pth
        printf '%s\n' '#!/bin/sh' '[ $1 = run ] || exec echo $WORK/cache' \
            '[ $PWD != $WORK/repo ] || VIRTUAL_ENV=$WORK/cache' 'exec $VIRTUAL_ENV/bin/python -B $2' >poetry
        chmod +x poetry"#;
    assert_works(&[], PYTHON, prepare, "./poetry run check.py");
}

#[test]
fn go_with_a_test_that_git_has_not_seen() {
    const FILES: Files =
        &[("go.mod", "module shop\n"), ("sum.go", "package shop\nconst Sum = TOTAL\n")];
    let test = r#"package shop; import "testing"; func TestSum(t *testing.T) { if Sum != 4 { t.Fatal("wrong") } }"#;
    assert_works(
        &["go"],
        FILES,
        &format!("echo '{test}' >new_test.go"),
        "go test -vet=off -run TestSum",
    );
}

#[test]
fn npm() {
    assert_works(&["npm"], JAVASCRIPT, "npm install", "npm test");
}

#[test]
fn pnpm() {
    const FILES: Files = &[
        (
            "package.json",
            r#"{"scripts": {"test": "tool"}, "dependencies": {"lib": "workspace:*"}}"#,
        ),
        ("pnpm-workspace.yaml", "packages: [lib]\n"),
        JAVASCRIPT[1],
        JAVASCRIPT[2],
    ];
    assert_works(&["pnpm"], FILES, "pnpm install --offline", "pnpm test");
}

#[test]
fn uv() {
    assert_works(&["uv"], PYTHON, "uv sync", "uv run check.py");
}

#[test]
fn an_editable_install_in_an_active_environment_outside_the_tree() {
    let prepare = "python3 -m venv ../env; ../env/bin/pip install --no-build-isolation -e .";
    assert_works(&[], PYTHON, prepare, "python check.py");
}

#[test]
fn an_editable_install_outside_any_environment_that_is_copied() {
    // The sandbox's own Python lies around the repository, as a system's does.
    let prepare = r#"site=$(python3 -c 'import site; print(site.getsitepackages()[0])'); mkdir -p $site
        echo $PWD/src >$site/shop.pth; touch src/shop/_version.py"#;
    assert_works(&[], PYTHON, prepare, "python3 -B check.py");
}
