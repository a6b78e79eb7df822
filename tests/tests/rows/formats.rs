//! Each kind of file with the loader that people use for it, and the culprit first, between and last.

use firstbad_tests::{Sandbox, Value, assert_has, json, optional};

const FORMATS: &str = "python-with-loaders formats.py";

/// Gives the last result.
fn finds_each_place(kind: &str, loader: Option<&str>) -> Option<Value> {
    optional("python-with-loaders", kind)?;
    let (sandbox, own) = (Sandbox::new(), format!("{FORMATS} load {kind} {{}}"));
    sandbox.write("formats.py", include_str!("formats.py"));
    let [.., last] = [1, 7, 12].map(|bad| {
        let file = sandbox.ok(&format!("{FORMATS} make {kind} {bad}"));
        let search = format!("row-bisect --csv {file} -- {}", loader.unwrap_or(&own));
        let result = sandbox.sh(&search).exits(0).json();
        assert_has(&result, json!({"bad_row": bad, "rows": 12, "proved": true, "warnings": []}));
        result
    });
    Some(last)
}

#[test]
fn yaml_for_django_and_pyyaml() {
    for kind in ["django", "documents", "lists"] {
        finds_each_place(kind, None);
    }
}

#[test]
fn records_of_several_lines() {
    for kind in ["icalendar", "vcard", "fastq", "fasta", "po", "bibtex"] {
        finds_each_place(kind, None);
    }
}

#[test]
fn json_for_shapely_and_pandas() {
    finds_each_place("geojson", None).inspect(|it| assert_eq!(it["table"], "features"));
    finds_each_place("columns", None)
        .inspect(|it| assert_eq!(it["text"], r#"{"id": 11, "qty": "x"}"#));
}

#[test]
fn a_row_is_an_image_or_a_parquet_file() {
    let duckdb = r#"duckdb -c "SELECT sum(qty::int) FROM '{}/*.parquet'""#;
    for (kind, loader, last) in [
        ("images", None, "dogs/12.png"),
        ("tar", None, "images/dogs/12.png"),
        ("parquet", Some(duckdb), "part-12.parquet"),
    ] {
        finds_each_place(kind, loader).inspect(|it| assert_eq!(it["part"], last));
    }
}

#[test]
fn the_table_at_fault_is_not_the_longest() {
    let feed = json!({"table": "stops.txt", "emptied": ["stop_times.txt"], "line": 13});
    finds_each_place("feed", None).inspect(|it| assert_has(it, feed));
    finds_each_place("sheets", None).inspect(|it| assert_eq!(it["table"], "Orders"));
}
