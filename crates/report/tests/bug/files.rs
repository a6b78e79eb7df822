//! Which files are taken, and which are refused.

use std::path::Path;

use crate::*;

fn released(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/tests/released/a6dd2af");
    folder.join(format!("{name}.json"))
}

#[test]
fn released_results_open() {
    for (name, opening) in [
        ("git", "**First bad commit: "),
        ("hist", "**First bad build: "),
        ("list", "**First bad build: "),
        ("flaky", "**First bad build: "),
        ("metric", "**First build at the new level: "),
        ("threshold", "**First good build: "),
        ("verify", "**Boundary: "),
        ("rows", "**Bad row: "),
        ("rows-all", "**Bad row"),
    ] {
        let text = about_the_bug(&[released(name)]).unwrap().markdown();
        let (title, body) = text.split_once("\n\n").unwrap();
        assert!(title.starts_with("# ") && body.starts_with(opening), "{text}");
        in_order(&text, &["## To reproduce it", "```sh", "<details>", "</details>"]);
        lacks(&text, &["million", "no result of", "--journal", "--out", "/tmp/firstbad-release"]);
    }
}

#[test]
fn the_order_of_the_files_does_not_matter() {
    let [one, other] = [["list", "rows", "verify"], ["verify", "rows", "list"]]
        .map(|names| about_the_bug(&names.map(released)).unwrap().markdown());
    assert_eq!(one, other);
    in_order(&one, &["First bad build", "confirms it", "Bad row", "verify --list", "--boundary"]);
}

#[test]
fn what_is_no_result_is_refused() {
    let folder = TempDir::new().unwrap();
    let odd = [json!([1]), json!({"format": 2}), json!({"first_bad": null}), json!({"runs": 1})];
    let odd = written(&folder, &odd.map(|changes| changed(found(), changes)));
    for (paths, complaint) in [
        (vec![], "no result to report on"),
        (vec![released("git"), released("list")], "are both results of bisect-run"),
        (vec![released("git.summary")], "is no result"),
        (vec![released("missing")], "cannot read"),
        (vec!["/dev/null".into()], "is empty"),
        (vec![odd[0].clone()], "is no result"),
        (vec![odd[1].clone()], "has format 2"),
        (vec![odd[2].clone()], "contradicts itself"),
        (vec![odd[3].clone()], "is not a result of bisect-run"),
    ] {
        let error = about_the_bug(&paths).err().unwrap().to_string();
        in_order(&error, &[complaint]);
        lacks(&error, &["--bisect-result"]);
    }
}
