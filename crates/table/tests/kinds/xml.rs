use fastrand::Rng;
use firstbad_table::Kind;
use roxmltree::{Node, ParsingOptions};

use crate::common::*;

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace("]]>", "]]&gt;")
}

/// Anything but an element.
fn filler(rng: &mut Rng) -> String {
    let text = awkward(rng);
    match rng.u8(..4) {
        0 => format!("<!-- <r> {} -->", text.replace('-', "_")),
        1 => format!("<![CDATA[<r>{} ]]>", text.replace("]]>", "]] >")),
        2 => format!("<?note <r/> {text}?>"),
        _ => format!("({})", escaped(&text)),
    }
}

pub fn document(rng: &mut Rng, rows: usize) -> Document {
    let mut document = Document::default();
    let (name, gap) = (pick(rng, &["r", "n:r", "ряд"]), pick(rng, &["", "\n", "\r\n  ", " "]));
    document.push(pick(rng, &["", "<?xml version=\"1.0\"?>\n"]));
    let declared = "<!DOCTYPE top [<!ENTITY e \"a > ]> b\"><!-- it's > <r> --><?p > ?>]>\n";
    document.push(pick(rng, &["", "<!-- <top> -->", "<!DOCTYPE top SYSTEM 'a>b'>", declared]));
    document.push(&format!("<top xmlns:n='u'><head><{name}/>café</head>{gap}<rows a='>'>"));
    let rarity = [3, 1500][rng.usize(..2)];
    for row in 0..rows {
        match rng.u32(..rarity) {
            0 => document.push(&format!("{gap}{}", filler(rng))),
            1 => document.push(&format!("{gap}<other{}><{name}/></other{0}>", row % 50)),
            _ => {}
        }
        let value = escaped(&awkward(rng)).replace('"', "&quot;");
        let start = format!("<{name} id='{}'\ta=\"{value}/>\"", document.label());
        document.push(gap);
        document.row(&match rng.u8(..3) {
            0 => format!("{start}/>"),
            1 => format!("{start}>{}</{name} >", filler(rng)),
            _ => format!("{start}><{name}>{}</{name}><b/></{name}>", filler(rng)),
        });
    }
    document.push(&format!("{gap}</rows>\nlast</top>{gap}"));
    document
}

/// The rows as they are spelled, and all the rest without its blank space.
fn parsed(text: &str) -> (Vec<&str>, String) {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let tree = roxmltree::Document::parse_with_options(text, options).unwrap();
    let parent = tree.descendants().find(|it| it.has_tag_name("rows")).unwrap();
    let (mut rows, mut rest, mut at) = (Vec::new(), String::new(), 0);
    for row in parent.children().filter(|it: &Node| it.has_attribute("id")) {
        rows.push(&text[row.range()]);
        rest.extend(text[at..row.range().start].split_whitespace());
        at = row.range().end;
    }
    rest.extend(text[at..].split_whitespace());
    (rows, rest)
}

#[test]
fn fragments_hold_their_elements_and_all_around_them() {
    for (mut rng, rows) in sizes(40, 2) {
        let document = document(&mut rng, rows);
        let (_, frame) = parsed(&document.text);
        check(&mut rng, ("export", &recognising()), &document, |fragment, kept| {
            let (rows, rest) = parsed(fragment);
            assert!(rows.into_iter().eq(kept.iter().map(|row| document.text_of(*row))));
            assert_eq!(rest, frame);
        });
    }
}

#[test]
fn names_that_differ_only_outside_ascii_are_not_one() {
    for code in [Code::Plain, Code::Little] {
        let text = code.encode("<a><é/><ù/><é/><dj/><j/></a>");
        let file = Opened::new("a.xml", &text, &recognising()).unwrap();
        assert_eq!(file.fragment(&[]), code.encode("<a><ù/><dj/><j/></a>"));
    }
}

#[test]
fn what_is_not_well_formed_is_said_to_be() {
    for text in ["<a><r/><r/>", "<a><r></a>", "<a><r/></a><b/>", "<a><r/>< r/></a>", "x<a/>"] {
        let why = refusal("a", text.as_bytes(), &reading_as(Kind::Xml, None));
        assert!(why.contains("does not parse as XML at line 1"), "{why}");
    }
}

#[test]
fn rows_lie_under_whichever_parent_and_no_cell_is_taken_for_one() {
    let rows = |text: String| Opened::new("a.xml", text.as_bytes(), &recognising()).unwrap();
    let segment = |count| format!("<seg>{}</seg>", "<pt><pt/></pt>".repeat(count));
    let track =
        rows(format!("<gpx><name/>{}<seg/><x><y/></x>{}</gpx>", segment(5), segment(MANY * 9)));
    assert_eq!(track.rows(), 5 + MANY * 9);
    let expected = format!("<gpx><name/>{}<seg/><x><y/></x>{}</gpx>", segment(1), segment(2));
    assert_eq!(track.fragment(&[0..0, 8..14]), expected.as_bytes());
    assert_eq!(
        rows(format!("<t>{}</t>", format!("<r>{}</r>", "<f>1</f>".repeat(9)).repeat(3))).rows(),
        3
    );
    assert_eq!(
        rows(format!("<t>{}</t>", format!("<r><id/>{}</r>", "<f/>".repeat(20)).repeat(12))).rows(),
        12
    );
}
