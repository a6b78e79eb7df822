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
