use fastrand::Rng;
use firstbad_table::{Comparison, Kind};
use serde_json::{Value, json};

use crate::common::*;

/// A document, and the pointer to its rows.
pub fn document(rng: &mut Rng, rows: usize) -> (Document, &'static str) {
    let (mut document, is_pretty) = (Document::default(), rng.bool());
    let gap = pick(rng, &["", " ", "\n", "\r\n\t", "\n\n  "]);
    let comma = [format!(",{gap}"), format!("{gap},")][usize::from(rng.u8(..4) == 0)].clone();
    let (before, pointer, after) = [
        ("", "", ""),
        ("{\"a]\":\"[1,2 café\",\"few\":[1,[2]],\n\"rows\":", "/rows", ",\"z\":[{},{}]}"),
        (" {\"é\" : {\"\\\"\":null,\"rows\" : ", "/é/rows", "}\n}\r\n"),
    ][rng.usize(..3)];
    document.push(&format!("{before}[{gap}"));
    for row in 0..rows {
        let (label, text) = (document.label(), awkward(rng));
        let value = match rng.u8(..4) {
            0 => json!(format!("{label} {text}")),
            1 => json!([label, [text, -1.5e30], {}]),
            _ => json!({"id": label, awkward(rng): [text, null], "n": {"deep": true}}),
        };
        document.push(if row == 0 { "" } else { &comma });
        document.row(&if is_pretty { format!("{value:#}") } else { value.to_string() });
    }
    document.push(&format!("{gap}]{after}"));
    (document, pointer)
}

#[test]
fn fragments_hold_their_elements_and_all_around_them() {
    for (mut rng, rows) in sizes(40, 2) {
        let (document, pointer) = document(&mut rng, rows);
        let mut frame: Value = serde_json::from_str(&document.text).unwrap();
        let all = frame.pointer_mut(pointer).unwrap().take();
        check(&mut rng, ("a.json", &reading_as(Kind::Json, None)), &document, |fragment, kept| {
            let mut found: Value = serde_json::from_str(fragment).unwrap();
            let rows = found.pointer_mut(pointer).unwrap().take();
            assert!(rows.as_array().unwrap().iter().eq(kept.iter().map(|row| &all[row])));
            assert_eq!(found, frame);
        });
    }
}

#[test]
fn table_picks_another_array_and_margins_stay() {
    let mut reading = reading_as(Kind::Json, Some("few"));
    (reading.overrides.header_rows, reading.overrides.footer_rows) = (Some(1), 1);
    let file = Opened::new("a", br#"{"many":[1,2,3,4,5],"few":[6,7,8,9]}"#, &reading).unwrap();
    assert_eq!(file.fragment(&[0..0, 2..4]), br#"{"many":[1,2,3,4,5],"few":[6,8,9]}"#);
}

#[test]
fn cells_go_by_their_keys() {
    let text = r#"[{"a":1,"b":"\"é"}, {"c":[],"b":"x","a":1}]"#;
    for code in [Code::Plain, Code::Big] {
        let file = Opened::new("a.json", &code.encode(text), &recognising()).unwrap();
        let Comparison::Cells(cells) = file.compare(1, 2).unwrap() else { panic!() };
        let cells = Vec::from_iter(cells.iter().map(|it| (&*it.name, it.value.as_deref())));
        assert_eq!(cells, [("b", Some("\"é")), ("c", None)]);
    }
}

#[test]
fn a_flaw_has_its_line_and_column() {
    let why = refusal("a", "[\n\"é\" 2]".as_bytes(), &reading_as(Kind::Json, None));
    assert!(why.contains("line 2, column 5"), "{why}");
}

/// The document that holds these rows.
type Form<'a> = &'a dyn Fn(&[usize]) -> Value;

/// The fragment of each selection, parsed, beside the rows that it must hold.
fn each_fragment(text: &str, rows: usize, mut judge: impl FnMut(&[u8], &[usize])) {
    let file = Opened::new("a.json", text.as_bytes(), &recognising()).unwrap();
    assert_eq!(file.rows(), rows, "{text:.300}");
    assert_eq!(file.fragment(&[file.whole()]), text.as_bytes());
    for pieces in file.selections(&mut Rng::with_seed(rows as u64)) {
        judge(&file.fragment(&pieces), &rows_of(&pieces));
    }
}

#[test]
fn streams_keyed_records_pages_and_columns_hold_exactly_their_rows() {
    for (mut rng, rows) in sizes(12, 1) {
        let all = Vec::from_iter((0..rows).map(|n| json!({"id": n, "x": [awkward(&mut rng)]})));
        let of = |kept: &[usize]| Vec::from_iter(kept.iter().map(|it| all[*it].clone()));
        let stream = String::from_iter(
            all.iter().map(|it| format!("{it:#}{}", pick(&mut rng, &["", "\n"]))),
        );
        each_fragment(&stream, rows, |fragment, kept| {
            let values = serde_json::Deserializer::from_slice(fragment).into_iter::<Value>();
            assert_eq!(Vec::from_iter(values.map(Result::unwrap)), of(kept));
        });
        let keyed = |kept: &[usize], cell: &dyn Fn(usize) -> Value| {
            Value::from_iter(kept.iter().map(|&it| (it.to_string(), cell(it))))
        };
        let column =
            |kept: &[usize], name| Value::from_iter(kept.iter().map(|it| all[*it][name].clone()));
        let forms: [Form; 4] = [
            &|kept| json!({"n": 1, "users": keyed(kept, &|it| all[it].clone())}),
            &|kept| json!({"id": column(kept, "id"), "n": 1, "x": column(kept, "x")}),
            &|kept| json!({"id": keyed(kept, &|it| it.into()), "x": keyed(kept, &|it| all[it]["x"].clone())}),
            &|kept| {
                let (first, second) = kept.split_at(kept.partition_point(|it| *it < 1));
                json!([{"page": of(first)}, {"page": of(second)}])
            },
        ];
        for form in forms {
            each_fragment(
                &format!("{:#}", form(&Vec::from_iter(0..rows))),
                rows,
                |fragment, kept| {
                    assert_eq!(serde_json::from_slice::<Value>(fragment).unwrap(), form(kept));
                },
            );
        }
    }
}

#[test]
fn other_tables_keep_only_their_pieces() {
    for (name, text, expected) in [
        (
            "a.json",
            r#"{"a": [1, 2], "b": [3, 4, 5], "c": [6]}"#,
            r#"{"a": [2], "b": [3], "c": []}"#,
        ),
        ("a.xml", "<t><a/><b>3</b><a>2</a><b/><b/><c/><c/></t>", "<t><b>3</b><a>2</a></t>"),
        ("a.yaml", "a:\n- 1\n- 2\nb:\n  - 3\n  - 4\nc:\n- 6", "a:\n- 2\nb:\n  - 3\nc:\n []\n"),
    ] {
        let mut file = Opened::new(name, text.as_bytes(), &recognising()).unwrap();
        let table = |name| file.readings[0].iter().find(|it| it.about.name == name).unwrap();
        let beside = table("b").beside([(table("c"), Vec::new()), (table("a"), vec![0..0, 2..4])]);
        file.readings = vec![vec![beside]];
        let path = file.home.path().join("fragment");
        file.write_fragment(&plainly(&[0..0, 0..2]), &path).unwrap();
        assert_eq!(std::fs::read_to_string(path).unwrap(), expected);
    }
}
