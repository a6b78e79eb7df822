//! What `--clean`, `--rejects` and `--repro` hold.

use std::collections::BTreeSet;

use firstbad_tests::{Sandbox, optional};

use crate::{search_file as search, table};

#[test]
fn each_file_of_a_folder_is_in_one_of_the_two() {
    for flags in ["--prove", "--no-prove"] {
        let sandbox = Sandbox::new();
        sandbox.write("parts/a.csv", table(9, &[4]));
        sandbox.write("parts/_late.csv", "id,item,qty\n70,late,3\n");
        sandbox.write("parts/.env", "hidden\n");
        let files = "--clean ok --rejects bad --repro least";
        search(&sandbox, &format!("parts {flags} {files} -- sh -c '! grep -rq BAD $0' {{}}"), 0);
        let all = |folders| sandbox.ok(&format!("grep -rhv ^id {folders} | sort"));
        assert_eq!(all("ok bad"), all("parts"));
        assert_eq!(all("least"), "4,part 4,BAD");
    }
}

#[test]
fn a_repro_holds_no_comment_on_another_row() {
    let sandbox = Sandbox::new();
    let rows = |row: fn(&str) -> String| ["a", "BAD", "c"].map(row).concat();
    let frame = "/*!40101 SET x */;\nCREATE TABLE t(x DEFAULT '--');\n";
    sandbox.write(
        "a.sql",
        frame.to_owned() + &rows(|it| format!("INSERT INTO t VALUES ('{it}'); -- {it}\n")),
    );
    sandbox.write("a.xml", format!("<t>{}</t>", rows(|it| format!("<!-- {it} --><r>{it}</r>"))));
    for kind in ["sql", "xml"] {
        search(
            &sandbox,
            &format!("a.{kind} --repro least.{kind} -- sh -c '! grep -q BAD.[/\\)] $0' {{}}"),
            0,
        );
    }
    assert_eq!(sandbox.read("least.xml"), "<t><r>BAD</r></t>");
    let words = |text: &str| String::from_iter(text.split_whitespace());
    assert_eq!(words(&sandbox.read("least.sql")), words(frame) + "INSERTINTOtVALUES('BAD');");
}

const LOADER: &str = "-- sh -c '! python3 text.py $0 | grep -q \"<v>-1</v>\"' {}";
const AS_CSV: &str =
    "'csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1'";

/// It has `make.py`, `./office`, and a `text.py` that prints all that a workbook holds.
fn with_office(make: &str) -> Option<Sandbox> {
    for program in ["python-with-loaders", "soffice"] {
        optional(program, "written workbooks")?;
    }
    let sandbox = Sandbox::new();
    sandbox.write("make.py", make);
    sandbox.script(
        "office",
        r#"soffice "-env:UserInstallation=file://$PWD/office.d" --headless "$@""#,
    );
    sandbox.write(
        "text.py",
        "import sys, zipfile\nz = zipfile.ZipFile(sys.argv[1])\nprint(*map(z.read, z.namelist()))",
    );
    Some(sandbox)
}

const MAKE: &str = r#"import openpyxl
from openpyxl.chart import BarChart, Reference
from openpyxl.workbook.defined_name import DefinedName
book = openpyxl.Workbook()
sheet = book.active
sheet.title = "All orders"
sheet.append(["mail", "qty", "price", "sum", "so far", "first", "taxed"])
for r in range(2, 12):
    mail = f"customer{r}@example.org"
    sheet.append([mail, r, -1 if r == 4 else 10, f"=B{r}*C{r}", f"=SUM($B$2:B{r})", "=$B$2", f"=B{r}*rate"])
    sheet.cell(r, 1).hyperlink = "mailto:" + mail
    sheet.cell(r, 2).comment = openpyxl.comments.Comment("checked", mail)
book.create_sheet("Other").append(["='All orders'!B9", "=SUM('All orders'!B2:B11)", 2])
book.defined_names["rate"] = DefinedName("rate", attr_text="Other!$C$1")
chart = BarChart()
chart.add_data(Reference(sheet, 2, 2, 2, 11))
chart.set_categories(Reference(sheet, 1, 2, 1, 11))
sheet.add_chart(chart)
book.save("fresh.xlsx")
sheet.auto_filter.ref = "A1:G11"
sheet.auto_filter.add_filter_column(0, ["customer3@example.org"])
book.save("filtered.xlsx")"#;

#[test]
fn libreoffice_shows_the_values_that_the_rows_had_and_no_other_row_is_in_the_workbook() {
    let Some(sandbox) = with_office(MAKE) else { return };
    // Saved by a spreadsheet, it has the formulas' values too.
    sandbox.ok("python-with-loaders make.py && cp fresh.xlsx a.xlsx && ./office --convert-to xlsx --outdir saved a.xlsx");
    search(&sandbox, &format!("saved/a.xlsx --clean ok.xlsx --rejects bad.xlsx {LOADER}"), 0);
    search(&sandbox, &format!("fresh.xlsx --clean fresh-ok.xlsx {LOADER}"), 0);
    search(&sandbox, &format!("filtered.xlsx --repro least.xlsx {LOADER}"), 0);
    sandbox.ok(&format!("./office --convert-to {AS_CSV} a.xlsx ok.xlsx bad.xlsx fresh-ok.xlsx"));

    let rows = |name: &str| {
        Vec::from_iter(
            sandbox.read(&format!("{name}-All orders.csv")).lines().skip(1).map(str::to_owned),
        )
    };
    let mut expected = rows("a");
    assert_eq!(rows("bad"), [expected.remove(2)]);
    assert_eq!(rows("ok"), expected);
    assert_eq!(sandbox.read("ok-Other.csv"), sandbox.read("a-Other.csv"));
    // With no values to keep, the references move, and a sum lacks the row that is gone.
    assert_eq!(rows("fresh-ok")[2], "customer5@example.org,5,10,50,10,2,10");
    assert_eq!(sandbox.read("fresh-ok-Other.csv").trim(), "9,61,2");
    let mails =
        |name| sandbox.ok(&format!("python3 text.py {name} | grep -o 'customer[0-9]*' | sort -u"));
    assert_eq!([mails("bad.xlsx"), mails("least.xlsx")], ["customer4"; 2]);
    assert!(!mails("ok.xlsx").contains("customer4"));
}

const SUMMARY: &str = r#"import openpyxl
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table
book = openpyxl.Workbook()
sheet = book.active
sheet.title = "Orders"
for row in [['="Largest buyer: "&A10'], [], ["mail", "qty", "price"]]:
    sheet.append(row)
for r in range(4, 14):
    sheet.append([f"customer{r}@example.org", 7000 + r, -1 if r == 6 else 10])
other = book.create_sheet("Other")
other.append(["=UPPER(B1)", "=Orders!A9", "=Orders!B9", "=C1*1", "=LEN(Orders!A6)", "typed"])
other["A2"] = ArrayFormula("A2:A4", "=Orders!A11:A13")
other["B3"] = "beside"
sheet.add_table(Table(displayName="T", ref="A3:C13"))
other.append(["=MAX(T[qty])", '=INDIRECT("Orders!A12")', "=OFFSET(Orders!A3,9,0)", "=SUM(Orders:Feb!B12)"])
book.create_sheet("Feb", 1)
book.create_sheet("Letter").append(['="Dear "&"all"', "=Orders!A6"])
book.save("a.xlsx")"#;

#[test]
fn no_value_of_a_missing_row_stays_behind_in_the_formulas_around_the_table() {
    let Some(sandbox) = with_office(SUMMARY) else { return };
    sandbox.ok("python-with-loaders make.py && ./office --convert-to xlsx --outdir saved a.xlsx");
    let files = "--clean ok.xlsx --rejects bad.xlsx --repro least.xlsx";
    search(&sandbox, &format!("saved/a.xlsx {files} {LOADER}"), 0);
    let values = |name| {
        sandbox.ok(&format!("python3 text.py {name} | grep -oiE 'customer[0-9]+|>70[0-9]{{2}}<'"))
    };
    for name in ["bad.xlsx", "least.xlsx"] {
        assert_eq!(BTreeSet::from_iter(values(name).lines()), [">7006<", "customer6"].into());
    }
    assert!(!values("ok.xlsx").to_lowercase().contains("customer6"));
    sandbox.ok(&format!("./office --convert-to {AS_CSV} a.xlsx ok.xlsx least.xlsx"));
    assert_eq!(sandbox.read("ok-Other.csv"), sandbox.read("a-Other.csv"));
    assert!(!sandbox.read("least-Other.csv").contains("beside"));
    search(&sandbox, &format!("saved/a.xlsx --table Orders --repro least.xlsx {LOADER}"), 0);
    sandbox.ok(&format!("./office --convert-to {AS_CSV} least.xlsx"));
    let other = sandbox.read("least-Other.csv");
    assert!(other.contains(",21,typed") && other.contains(",beside"), "{other}");
    assert!(!other.contains("customer"), "{other}");

    // A loader may read a formula's text, but that of a rejected row is gone.
    for (cell, code) in [("A1", 0), ("B1", 125)] {
        let load = format!(
            "import sys, openpyxl\nbook = openpyxl.load_workbook(sys.argv[1], data_only=True)\n\
             book['Letter']['{cell}'].value.strip()\n\
             sys.exit(any(row[2] == -1 for row in book['Orders'].values))"
        );
        sandbox.write("load.py", load);
        search(&sandbox, "saved/a.xlsx --clean ok.xlsx -- python-with-loaders load.py {}", code);
        let loader = "python-with-loaders load.py {}/a.xlsx";
        search(&sandbox, &format!("saved --clean ok-{cell} -- {loader}"), code);
    }
}

const MERGED: &str = r#"import openpyxl
book = openpyxl.Workbook()
sheet = book.active
sheet.append(["region", "price", "shop", "note"])
for r in range(2, 11):
    sheet.append([None, -1 if r in (5, 9) else r, None, None])
for top, name in [(2, "North"), (5, "South"), (8, "West")]:
    for column in "ACD":
        sheet[f"{column}{top}"] = name + column
        sheet.merge_cells(f"{column}{top}:{column}{top + 2}")
book.save("a.xlsx")"#;

#[test]
fn a_merged_cell_keeps_its_value_when_its_top_row_goes() {
    let Some(sandbox) = with_office(MERGED) else { return };
    sandbox.ok("python-with-loaders make.py && ./office --convert-to xlsx --outdir saved a.xlsx");
    // A spreadsheet writes the cells that a merged one covers, and a script does not.
    for file in ["a.xlsx", "saved/a.xlsx"] {
        search(&sandbox, &format!("{file} --clean ok.xlsx --rejects bad.xlsx {LOADER}"), 0);
        sandbox.ok(&format!("./office --convert-to {AS_CSV} ok.xlsx bad.xlsx"));
        let rows = |name| Vec::from_iter(sandbox.read(name).lines().skip(1).map(str::to_owned));
        assert_eq!(rows("bad-Sheet.csv"), ["SouthA,-1,SouthC,SouthD", "WestA,-1,WestC,WestD"]);
        assert_eq!(rows("ok-Sheet.csv")[2..5], [",4,,", "SouthA,6,SouthC,SouthD", ",7,,"]);
    }
}
