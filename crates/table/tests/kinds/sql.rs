use std::fs;

use fastrand::Rng;
use firstbad_table::Kind;
use serde_json::json;

use crate::common::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Writer {
    Sqlite,
    Mysql,
    Postgres,
}

const SQLITE: &str = "PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;
CREATE TABLE t(id TEXT PRIMARY KEY, -- it's a café;\n `v` TEXT DEFAULT ');\\');
CREATE TABLE log(\"end\", function, begin, [it's (a;]);
CREATE VIEW w AS SELECT function, begin FROM log;
CREATE TRIGGER g AFTER DELETE ON t BEGIN\n  SELECT CASE WHEN 1 THEN 2 END;
  INSERT INTO log(\"end\") VALUES(1),(2);\nEND;";
const MYSQL: &str = "/*M!999999\\- enable the sandbox mode */ \n-- MySQL dump 10.13
/*!40101 SET NAMES utf8mb4 */;\n# it's a café
CREATE TABLE `t` (`id` varchar(20), `v` text COMMENT 'it\\'s;', `a'(\\` int) ENGINE=InnoDB;
CREATE TABLE log (a int);\nDELIMITER ;;
/*!50003 CREATE*/ /*!50003 TRIGGER g AFTER DELETE ON t FOR EACH ROW BEGIN
INSERT INTO log VALUES (1),(2);\nEND */;;\nDELIMITER ;\n  delimiter //
CREATE PROCEDURE p() BEGIN SELECT 1; INSERT INTO log VALUES (3); END//
                    delimiter  ;\nLOCK TABLES `t` WRITE;";
const POSTGRES: &str = "--\n-- PostgreSQL database dump\n--\n\\set ON_ERROR_STOP on
SET standard_conforming_strings = on;\n/* a /* nested */ café's comment */
CREATE TABLE public.t (id text PRIMARY KEY, v text, a text[] DEFAULT ARRAY['\\', ']']);
CREATE TABLE log (a int);
CREATE FUNCTION f() RETURNS void LANGUAGE plpgsql AS $_$ BEGIN PERFORM $$'$$;
INSERT INTO log VALUES (1); END; $_$;
CREATE PROCEDURE p() BEGIN ATOMIC SELECT 1; INSERT INTO log VALUES (2); END;
CREATE RULE r AS ON DELETE TO t DO (SELECT 1; INSERT INTO log VALUES (3));";

/// A statement with rows. Its head and its tail stay with any of them.
struct Statement {
    before: String,
    head: String,
    separator: String,
    rows: std::ops::Range<usize>,
    tail: &'static str,
}

pub struct Dump {
    pub document: Document,
    statements: Vec<Statement>,
    values: Vec<String>,
    end: String,
}

fn literal(rng: &mut Rng, writer: Writer, value: &str) -> String {
    let escaped = value.replace('\\', "\\\\").replace('\'', "\\'");
    match (writer, rng.u8(..4)) {
        (Writer::Mysql, 0) => format!("_binary '{escaped}'"),
        (Writer::Mysql, _) => format!("'{}'", escaped.replace('"', "\\\"")),
        (Writer::Postgres, 0) => format!("E'{escaped}'"),
        (Writer::Postgres, 1) => format!("$q${value}$q$"),
        (Writer::Sqlite, 0) => format!("replace('{}','~',char(10))", value.replace('\'', "''")),
        _ => format!("'{}'", value.replace('\'', "''")),
    }
}

fn head_and_tail(rng: &mut Rng, writer: Writer) -> (&'static str, &'static str) {
    let heads: &[&str] = match writer {
        Writer::Sqlite => &["INSERT INTO t VALUES", "insert or replace into \"t\"(id,v) values\n"],
        Writer::Mysql => &["INSERT INTO `t` (`id`, `v`) VALUES ", "INSERT IGNORE t(id,v) VALUE\n"],
        Writer::Postgres => {
            &["INSERT INTO public.t VALUES\n\t", "INSERT INTO t OVERRIDING SYSTEM VALUE VALUES "]
        }
    };
    let conflict = match writer {
        Writer::Mysql => " ON DUPLICATE KEY UPDATE v=VALUES(v), id=(';');",
        _ => "\nON CONFLICT (id) DO UPDATE SET v=(';'), id='),(';",
    };
    (pick(rng, heads), pick(rng, &[";", ";", " -- ;\n;", conflict]))
}

pub fn dump(rng: &mut Rng, writer: Writer, rows: usize) -> Dump {
    let (mut document, mut statements, mut values) = (Document::default(), Vec::new(), Vec::new());
    let (eol, longest) = (pick(rng, &["\n", "\r\n"]), [1, 4, rows, rows][rng.usize(..4)]);
    let mut before = [SQLITE, MYSQL, POSTGRES][writer as usize].replace('\n', eol);
    while values.len() < rows {
        let own = values.len()..rows.min(values.len() + rng.usize(1..=longest));
        if rng.usize(..rows / longest + 1) < 2 {
            before +=
                pick(rng, &[" -- café's;\n", "\n/* INSERT INTO t VALUES (0); */", "\nSELECT ';';"]);
        }
        let copies = writer == Writer::Postgres && rng.bool();
        let is_csv = copies && rng.bool();
        let (mut head, mut separator, mut tail) = Default::default();
        if copies {
            let options = if is_csv { " WITH (FORMAT csv, HEADER);\nid,v" } else { ";" };
            before += &format!("\nCOPY public.t (id, v) FROM stdin{options}\n");
        } else {
            let ends = head_and_tail(rng, writer);
            (head, tail) = (format!("{eol}{}", ends.0), ends.1);
            separator = pick(rng, &[",", ",\n", "\n, ", ", -- ),(\n"]).replace('\n', eol);
        }
        document.push(&format!("{before}{head}"));
        for row in own.clone() {
            let (label, value) = (label(row), format!("{} and some more to fill it", awkward(rng)));
            document.push(if row == own.start { "" } else { &separator });
            document.row(&if is_csv {
                format!("{label},\"{}\"\n", value.replace('"', "\"\"").replace("\n\\.", "."))
            } else if copies {
                let value = value.replace('\\', "\\\\").replace('\t', "\\t");
                format!("{label}\t{}\n", value.replace('\n', "\\n").replace('\r', "\\r"))
            } else {
                format!("('{label}',{})", literal(rng, writer, &value))
            });
            values.push(value);
        }
        document.push(tail);
        statements.push(Statement { before, head, separator, rows: own, tail });
        before = if copies { "\\.\nSELECT 1;" } else { "" }.to_owned();
    }
    let end = format!("{before}{eol}COMMIT;{eol}/*\nlast */");
    document.push(&end);
    Dump { document, statements, values, end }
}

impl Dump {
    /// As it would have been written with only these rows.
    fn with(&self, kept: &[usize]) -> String {
        let mut text = String::new();
        for Statement { before, head, separator, rows, tail } in &self.statements {
            let [start, end] = [rows.start, rows.end].map(|it| kept.partition_point(|n| *n < it));
            let rows = Vec::from_iter(kept[start..end].iter().map(|it| self.document.text_of(*it)));
            text += before;
            if !rows.is_empty() {
                text += &format!("{head}{}{tail}", rows.join(separator));
            }
        }
        text + &self.end
    }
}

/// Gives each fragment, and the rows that it must insert.
fn check_dumps(writer: Writer) -> Vec<serde_json::Value> {
    let mut cases = Vec::new();
    for (mut rng, rows) in sizes(20 + writer as u64, 1 + u64::from(writer == Writer::Sqlite)) {
        let dump = dump(&mut rng, writer, rows);
        check(&mut rng, ("dump", &recognising()), &dump.document, |fragment, kept| {
            assert!(fragment == dump.with(kept), "{fragment:.3000}");
            let rows = kept.iter().map(|row| json!([label(*row), dump.values[*row]]));
            cases.push(json!([fragment, Vec::from_iter(rows)]));
        });
    }
    cases
}

#[test]
fn sqlite_loads_the_rows_of_each_fragment() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, serde_json::to_vec(&check_dumps(Writer::Sqlite)).unwrap()).unwrap();
    let script = "
import json, sqlite3, sys
for script, rows in json.load(open(sys.argv[1], encoding='utf-8')):
    db = sqlite3.connect(':memory:')
    db.executescript(script)
    assert [list(row) for row in db.execute('SELECT * FROM t ORDER BY rowid')] == rows, script
    assert db.execute('SELECT count(*) FROM sqlite_master').fetchone() == (5,), script
";
    python(script, file.path());
}

#[test]
fn a_mysql_fragment_is_the_dump_of_its_rows() {
    check_dumps(Writer::Mysql);
}

#[test]
fn a_postgres_fragment_is_the_dump_of_its_rows() {
    check_dumps(Writer::Postgres);
}

#[test]
fn table_picks_the_tuples_of_one_table() {
    let others = "INSERT INTO t.u VALUES (1);\nCOPY u (t) FROM stdin;\n2\n\\.\n";
    let text = format!("{others}INSERT INTO s.\"t\" VALUES (3);INSERT INTO [t] VALUES (4);");
    let file = Opened::new("a", text.as_bytes(), &reading_as(Kind::Sql, Some("t"))).unwrap();
    assert_eq!(file.fragment(&[]), others.as_bytes());
}

#[test]
fn a_name_in_every_head_is_in_no_row() {
    let text =
        "INSERT INTO users VALUES (1);\n".repeat(MANY) + "INSERT INTO users VALUES ('users');";
    let file = Opened::new("a.sql", text.as_bytes(), &recognising()).unwrap();
    let whole = [file.whole()];
    assert_eq!(file.view(&whole, "").rows_with("users", &whole[0], 9).unwrap(), [MANY + 1]);
}

#[test]
fn batches_and_versioned_comments_hold_rows() {
    let routine = "CREATE PROC p AS\nSELECT 1;\nINSERT t VALUES (0)\nGO\n";
    for (head, rows, tail) in [
        (
            &*format!(
                "CREATE TABLE [a;b] ([it's] int,\ngo int)\ngo 2\n{routine}SET IDENTITY_INSERT t ON "
            ),
            ["\n\nINSERT [dbo].[t] ([a]) VALUES (N'x\nGO\n')", "\nINSERT t VALUES (2)"],
            "\r\nGO\r\n",
        ),
        (
            "/*!40101 SET x='*/' */;\n/*!50003 CREATE*/ /*!50003 TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET @a=1 */;",
            [
                "\n/*!40000 INSERT INTO t VALUES (1) */;",
                "\nINSERT /*! IGNORE */ INTO t VALUES (2);",
            ],
            "\n/* INSERT INTO t VALUES (0); */",
        ),
    ] {
        let text = [head, rows[0], rows[1], tail].concat();
        let file = Opened::new("a.sql", text.as_bytes(), &recognising()).unwrap();
        assert_eq!(file.rows(), 2, "{text}");
        for (row, pieces) in [0..2, 2..4].into_iter().enumerate() {
            let words = |it: &str| Vec::from_iter(it.split_whitespace().map(str::to_owned));
            let fragment = String::from_utf8(file.fragment(&[pieces])).unwrap();
            assert_eq!(words(&fragment), words(&[head, rows[row], tail].concat()));
        }
    }
}
