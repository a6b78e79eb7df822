use firstbad_tests::{assert_has, json};

use crate::*;

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let utf16: Vec<u8> =
        "\u{feff}1\r\n2\r\n3\r\n4\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        &b"1\n2\n3\n4\n"[..],
        b"\xef\xbb\xbf1\r\n2\r\n3\r\n4",
        b"\n1 \n\n \t\n2\n 3\n4\n\n",
        b"1\r2\r3\r4\r",
        &utf16,
    ] {
        sandbox.write("list", saved);
        for source in ["--list list", "--list - <list"] {
            let result =
                sandbox.sh(&format!("bisect-run {source} -- test {{}} -lt 3")).exits(0).json();
            assert_has(
                &result,
                json!({"first_bad": "3", "probes": ["1", "4", "2", "3", "2", "3"]}),
            );
        }
    }
}

#[test]
fn a_list_that_is_ambiguous_or_too_long_is_refused() {
    let sandbox = Sandbox::new();
    for (make, message) in [
        (r"printf 'a\nb\n\na\n'", "`a` twice, on lines 1 and 4"),
        (r"printf 'caf\351\nb\n'", "not UTF-8"),
        ("echo 1,2,3", "a line of its own"),
        ("seq 2000001", "more than 2000000 builds"),
    ] {
        sandbox.sh(&format!("{make} | bisect-run --list - -- true")).aborts(message);
    }
}

#[test]
fn names_stay_text_in_commands_and_in_the_setup() {
    let sandbox = Sandbox::new();
    let names = ["$(touch x)", "`touch x`; 'a' \"b\" {tmp}"];
    sandbox.write("list", names.join("\n"));
    sandbox.script("keep", r#"printf '%s\n' "$1" >>seen"#);
    let setup = r#"--setup "./keep {}; ./keep \"{name}\"; ./keep '{}'""#;
    sandbox.sh(&format!("verify --list list {setup} -- ./keep {{}}")).exits(1);
    sandbox.sh(r#"verify --list list -- sh -c './keep {}; ./keep "$FIRSTBAD_NAME"'"#).exits(1);
    let each = |times| names.map(|name| format!("{name}\n").repeat(times)).concat();
    assert_eq!(sandbox.read("seen"), each(4) + &each(2));
    assert!(!sandbox.path("x").exists());
}

#[test]
fn each_probe_gets_an_empty_scratch_directory() {
    let sandbox = Sandbox::new();
    let test = r#"sh -c 'test "$(ls $FIRSTBAD_TMP)" = {} || exit 200; test {} -lt 7'"#;
    let line = format!("seq 9 | bisect-run --list - --setup 'mkdir -m 500 {{tmp}}/{{}}' -- {test}");
    assert_eq!(sandbox.sh(&line).exits(0).json()["first_bad"], "7");
    sandbox.assert_no_scratch();
}

#[test]
fn versions_that_have_the_newest_first_get_a_warning() {
    let sandbox = Sandbox::new();
    let search = |list| sandbox.sh(&format!("printf '%s\\n' {list} | bisect-run --list - -- true"));
    assert!(search("2.0 1.10 1.9").says("newest first").json()["warnings"][0].is_string());
    assert_eq!(search("1.9 1.10 2.0").json()["warnings"], json!([]));
}
