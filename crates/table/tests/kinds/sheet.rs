use fastrand::Rng;
use firstbad_search::rows::pieces::{Pieces, piece_of};
use roxmltree::Node;

use crate::common::*;
use crate::xml::escaped;

pub const SHEET: &str = "xl/worksheets/sheet1.xml";
const COMMENTS: &str = "xl/comments1.xml";
const BOOK: &str = "<workbook xmlns:r='r'><sheets><sheet name='A &amp; é' sheetId='1' r:id='a'/>\
    <sheet name='Other' sheetId='2' r:id='b'/></sheets></workbook>";

pub fn links(all: &[(&str, &str, &str)]) -> String {
    let link =
        |(id, sort, to): &_| format!("<Relationship Id='{id}' Type='x/{sort}' Target='{to}'/>");
    format!("<Relationships>{}</Relationships>", String::from_iter(all.iter().map(link)))
}

pub fn workbook(sheet: &str, strings: &str, comments: &str) -> Vec<(&'static str, String)> {
    let parts = [
        ("b", "worksheet", "/xl/worksheets/sheet2.xml"),
        ("a", "worksheet", "worksheets/sheet1.xml"),
        ("c", "sharedStrings", "sharedStrings.xml"),
    ];
    let other = "<worksheet><sheetData><row><c><v>1</v></c></row><row><c><v>2</v></c></row>\
        </sheetData></worksheet>";
    vec![
        ("xl/workbook.xml", BOOK.into()),
        ("xl/_rels/workbook.xml.rels", links(&parts)),
        (SHEET, sheet.into()),
        ("xl/worksheets/sheet2.xml", other.into()),
        ("xl/worksheets/_rels/sheet1.xml.rels", links(&[("a", "comments", "../comments1.xml")])),
        ("xl/sharedStrings.xml", format!("<sst>{strings}</sst>")),
        (COMMENTS, format!("<comments><commentList>{comments}</commentList></comments>")),
    ]
}

pub struct Book {
    pub entries: Vec<(&'static str, String)>,
    /// The piece of each line after the header.
    pieces: Vec<usize>,
}

pub fn book(rng: &mut Rng, rows: usize) -> Book {
    let [mut data, mut strings, mut links, mut merged, mut comments] = [""; 5].map(String::from);
    let (mut pieces, gap, rarity) = (Vec::new(), pick(rng, &["", "\r\n "]), rows / 3);
    for row in 0..=rows {
        while rng.usize(..rarity + 2) == 0 {
            pieces.push(2 * row);
            let line = pieces.len() + 1;
            match rng.u8(..3) {
                0 => data += &format!("<row r=\"{line}\"/>"),
                1 => data += &format!("<row r=\"{line}\"><c r=\"A{line}\" s=\"1\"/></row>"),
                // A gap at the end is no line.
                _ => pieces.truncate(pieces.len() - usize::from(row == rows)),
            }
        }
        if row == rows {
            break;
        }
        pieces.push(2 * row + 1);
        let (line, label, text) = (pieces.len() + 1, label(row), escaped(&awkward(rng)));
        strings += &format!("<si><t>{label}</t><rPh><t>no</t></rPh></si>");
        data += &format!(
            "{gap}<row xmlns:r='r' r=\"{line}\" id='{label}'>\
             <c r=\"A{line}\" t=\"s\"><v>{row}</v></c>\
             <c r='C{line}' t='inlineStr'><is><t>{text}</t></is></c></row>"
        );
        if rng.usize(..rarity + 1) == 0 {
            links += &format!("{gap}<hyperlink ref='A{line}' id='{label}'/>");
            merged += &format!("<mergeCell ref='C{line}:D{line}' id='{label}'/>{gap}");
            comments +=
                &format!("<comment ref='A{line}' id='{label}'><text><t>x</t></text></comment>");
        }
    }
    let list = |name, all: &str| match all.matches('<').count() {
        0 => String::new(),
        count if name == "mergeCells" => format!("<{name} count='{count}'>{all}</{name}>"),
        _ => format!("<{name}>{all}</{name}>"),
    };
    let cell = |name| format!("<c r='{name}1' t='inlineStr'><is><t>{name}</t></is></c>");
    let sheet = format!(
        "<?xml version='1.0'?>\n<worksheet><dimension ref='A1:C{}'/><sheetData><row r='1'>{}</row>\
         {data}</sheetData>{}{}<pageMargins top='1'/></worksheet>",
        pieces.len() + 1,
        ["A", "B", "C"].map(cell).concat(),
        list("mergeCells", &merged),
        list("hyperlinks", &links),
    );
    Book { entries: workbook(&sheet, &strings, &comments), pieces }
}

/// The label and the line of each element of this name.
fn labelled(text: &roxmltree::Document, name: &str) -> Vec<(String, usize)> {
    let all = text.descendants().filter(|it| it.has_tag_name(name));
    all.filter_map(|it| Some((it.attribute("id")?.to_owned(), line_of(it)))).collect()
}

fn line_of(node: Node) -> usize {
    let place = node.attribute("r").or(node.attribute("ref")).unwrap();
    place.rsplit(char::is_alphabetic).next().unwrap().parse().unwrap()
}

fn check_fragment(book: &Book, file: &Opened, pieces: &[Pieces]) {
    let is_kept = |line: &usize| pieces.iter().any(|run| run.contains(&book.pieces[line - 2]));
    // The lines of the file that are those of the fragment, from its second on.
    let lines = Vec::from_iter((2..book.pieces.len() + 2).filter(is_kept));
    let entries = unzipped(&file.fragment(pieces));
    assert_eq!(entries.len(), book.entries.len());
    for ((name, new), (old_name, old)) in entries.iter().zip(&book.entries) {
        assert_eq!(name, old_name);
        if pieces == [file.whole()] || ![SHEET, COMMENTS].contains(old_name) {
            assert!(new == old, "{name}");
            continue;
        }
        let [new, old] = [new, old].map(|it| roxmltree::Document::parse(it).unwrap());
        for name in ["row", "hyperlink", "mergeCell", "comment"] {
            let moved = |(label, line)| Some((label, lines.binary_search(&line).ok()? + 2));
            let expected = labelled(&old, name).into_iter().filter_map(moved);
            assert_eq!(labelled(&new, name), Vec::from_iter(expected));
        }
        for node in new.descendants() {
            let children = Vec::from_iter(node.children().filter(Node::is_element));
            match node.tag_name().name() {
                "row" => assert!(children.iter().all(|cell| line_of(*cell) == line_of(node))),
                "sheetData" => assert!(children.is_sorted_by(|a, b| line_of(*a) < line_of(*b))),
                "dimension" => assert_eq!(line_of(node), lines.len() + 1),
                "hyperlinks" | "mergeCells" => {
                    let count = children.len().to_string();
                    assert!(count != "0" && node.attribute("count").is_none_or(|it| it == count));
                }
                _ => {}
            }
        }
    }
    let view = file.view(pieces, "");
    for (nth, line) in lines.iter().enumerate().step_by(1 + lines.len() / 4) {
        assert_eq!(view.line_in_file(nth as u64 + 2).unwrap(), Some(*line as u64));
        let row = file.rows().min(book.pieces[line - 2] / 2 + 1);
        assert_eq!(view.row_on(nth as u64 + 2).unwrap(), Some((row, true)));
    }
}

#[test]
fn rows_move_up_with_all_that_is_attached_to_them() {
    for (mut rng, rows) in sizes(15, 1) {
        let rows = rows.min(MANY / 3);
        let book = book(&mut rng, rows);
        let file = Opened::new("a.xlsx", &zipped(&book.entries), &recognising()).unwrap();
        assert_eq!((file.rows(), &*file.about.rows_are), (rows, " in the sheet \"A & é\""));
        let (row, whole) = (rng.usize(..rows), [file.whole()]);
        let line = book.pieces.iter().position(|it| *it == piece_of(row + 1)).unwrap() + 2;
        assert_eq!(file.place(piece_of(row + 1)).unwrap().0.line, line as u64);
        assert!(file.text(piece_of(row + 1)).unwrap().starts_with(&format!("{},,", label(row))));
        assert_eq!(file.view(&whole, "").rows_with(&label(row), &whole[0], 9).unwrap(), [row + 1]);
        for pieces in file.selections(&mut rng) {
            check_fragment(&book, &file, &pieces);
        }
    }
}

#[test]
fn table_picks_another_sheet() {
    let (bytes, mut reading) = (zipped(&book(&mut Rng::with_seed(1), 5).entries), recognising());
    reading.table = Some("other".into());
    assert_eq!(Opened::new("a.xlsx", &bytes, &reading).unwrap().about.name, "Other");
    reading.table = Some("none".into());
    assert!(refusal("a.xlsx", &bytes, &reading).contains("no sheet called none"));
}

#[test]
fn a_flaw_after_the_rows_shows_before_any_fragment_is_written() {
    for end in ["<a></b>", "<hyperlink ref='A2'>", "<!--"] {
        let rows = "<row><c><v>1</v></c></row>".repeat(3);
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData>{end}");
        let why = refusal("a.xlsx", &zipped(&workbook(&sheet, "", "")), &recognising());
        assert!(why.contains("damaged xlsx"), "{why}");
    }
}

#[test]
fn margins_of_any_size_do_not_overflow() {
    let (bytes, mut reading) = (zipped(&book(&mut Rng::with_seed(1), 5).entries), recognising());
    reading.overrides.header_rows = Some(usize::MAX);
    assert_eq!(Opened::new("a.xlsx", &bytes, &reading).unwrap().rows(), 0);
    reading.overrides.footer_rows = usize::MAX;
    assert!(refusal("a.xlsx", &bytes, &reading).contains("too few rows"));
}

#[test]
fn dates_are_shown_as_dates_and_defined_names_follow_their_rows() {
    let cells = "<c s='0'><v>45362</v></c><c s='1'><v>45362</v></c><c s='2'><v>100.75</v></c><c s='3'><v>0.5</v></c><c s='4'><v>3</v></c>";
    let header = "<row><c t='str'><v>a</v></c><c t='str'><v>b</v></c></row>";
    let rows = format!("<row>{cells}</row>").repeat(4);
    let mut entries =
        workbook(&format!("<worksheet><sheetData>{header}{rows}</sheetData></worksheet>"), "", "");
    let name = "<definedName name='q'>'A &amp; é'!$A$2:$A$5</definedName></workbook>";
    entries[0] = ("xl/book.xml", BOOK.replace("</workbook>", name));
    entries[1] = (
        "xl/_rels/book.xml.rels",
        entries[1].1.replace("</R", "<Relationship Type='x/styles' Target='s.xml'/></R"),
    );
    entries.push(("_rels/.rels", links(&[("a", "officeDocument", "xl/book.xml")])));
    let formats = "<numFmt numFmtId='164' formatCode='dd.mm.yyyy\\ hh:mm'/><numFmt numFmtId='165' formatCode='[Red]0&quot; days&quot;'/>";
    let styles =
        String::from_iter([0, 14, 164, 20, 165].map(|it| format!("<xf numFmtId='{it}'/>")));
    entries.push(("xl/s.xml", format!("<s>{formats}<cellStyleXfs><xf numFmtId='14'/></cellStyleXfs><cellXfs>{styles}</cellXfs></s>")));
    let file = Opened::new("a.xlsx", &zipped(&entries), &recognising()).unwrap();
    assert_eq!(file.text(1).unwrap(), "45362,2024-03-11,1900-04-09 18:00:00,12:00:00,3");
    assert!(unzipped(&file.fragment(&[0..0, 2..6]))[0].1.contains("!$A$2:$A$3<"));
}
