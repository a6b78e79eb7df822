//! Tables whose rows refer to each other.

use firstbad_tests::{Sandbox, assert_has, json};

use crate::search_file;

/// Customer 3 has a bad age, and orders 2 and 8 are that one's. Order 3 has a bad quantity if `both`.
fn shop(both: bool, loader: &str) -> Sandbox {
    let (sandbox, value) = (Sandbox::new(), |is_bad| if is_bad { "x" } else { "1" });
    let customers =
        (1..=6).map(|n| json!({"name": format!("c{n}"), "id": n, "age": value(n == 3)}));
    let orders = (1..=12).map(|n| json!({"id": n, "of": n % 6 + 1, "qty": value(both && n == 3)}));
    sandbox.write(
        "a.json",
        json!({"customers": Vec::from_iter(customers), "orders": Vec::from_iter(orders)})
            .to_string(),
    );
    sandbox.write(
        "load.py",
        format!(
            "import json, sys\ncustomers, orders = json.load(open(sys.argv[1])).values()\n{loader}"
        ),
    );
    sandbox
}

#[test]
fn a_row_is_not_blamed_for_leading_the_loader_to_a_bad_one() {
    let (joined, eager) = (
        "by = {it['id']: it for it in customers}\n",
        "by = {it['id']: int(it['age']) for it in customers}\n",
    );
    for loader in [
        format!("{joined}for it in orders: int(by[it['of']]['age'])"),
        format!("{joined}for it in orders: by[it['of']]['age'] == 'x' and sys.exit(1)"),
        format!("assert customers and orders\n{eager}for it in orders: by[it['of']]"),
    ] {
        for flags in ["", "--field", "--clean ok.json"] {
            let sandbox = shop(false, &loader);
            let result =
                search_file(&sandbox, &format!("a.json {flags} -- python3 -IS load.py {{}}"), 0);
            assert_has(&result, json!({"bad_row": 3, "table": "customers"}));
            assert!(result["other_tables"][0]["culprits"][0].is_null(), "{result:#}");
        }
    }
    let sandbox = shop(true, &format!("{eager}for it in orders: by[it['of']], int(it['qty'])"));
    let later =
        &search_file(&sandbox, "a.json --all -- python3 -IS load.py {}", 0)["other_tables"][0];
    assert_eq!(json!([later["culprits"][0]["row"], later["dependants"]]), json!([3, [2, 8]]));
}

#[test]
fn a_bad_document_is_blamed_and_not_the_row_that_lists_it() {
    let sandbox = Sandbox::new();
    (1..=6).for_each(|n| sandbox.write(&format!("in/{n}.png"), if n == 5 { "BAD" } else { "ok" }));
    sandbox.write(
        "in/labels.csv",
        "file,label\n".to_owned() + &String::from_iter((1..=6).map(|n| format!("{n}.png,cat\n"))),
    );
    sandbox.script("load", "for file in $(sed '1d; s/,.*//' $1/labels.csv); do cat $1/$file >/dev/null || exit 2; ! grep -q BAD $1/$file || exit; done");
    let result = search_file(&sandbox, "in --clean ok --rejects bad --repro least -- ./load {}", 0);
    assert_has(&result, json!({"part": "5.png", "complete": true}));
    for folder in ["bad", "least"] {
        assert_eq!(sandbox.ok(&format!("cat {folder}/*")), "BADfile,label\n5.png,cat");
    }
}

/// Times refer to trips, those to routes, and those to agencies. Ids start with the table's name
/// unless they are `numbers`. `bad` is a table, a row, a column and its value.
fn chain(numbers: bool, bad: (&str, usize, usize, &str), is_eager: bool) -> Sandbox {
    let (sandbox, id) =
        (Sandbox::new(), |name: &str, n: usize| format!("{}{n}", if numbers { "" } else { name }));
    let mut parent = ("none", 1);
    for (name, rows) in [("agencies", 2), ("routes", 4), ("trips", 8), ("times", 24)] {
        let lines = (1..=rows).map(|n| {
            let mut cells = [id(name, n), id(parent.0, n % parent.1 + 1), "3".to_owned()];
            if (name, n) == (bad.0, bad.1) {
                cells[bad.2] = bad.3.to_owned();
            }
            cells.join(",") + ",\n"
        });
        sandbox.write(
            &format!("in/{name}.csv"),
            format!("id,of,n,{name}\n") + &String::from_iter(lines),
        );
        parent = (name, rows);
    }
    let checked = if is_eager { "tables" } else { "tables[-1:]" };
    sandbox.write(
        "load.py",
        format!(
            "import csv, sys
if sys.argv[2:]: sys.excepthook = lambda *_: None
names = 'agencies routes trips times'.split()
tables = [{{it['id']: it for it in csv.DictReader(open(f'{{sys.argv[1]}}/{{name}}.csv'))}} for name in names]
def check(depth, row):
    int(row['n'])
    if depth: check(depth - 1, tables[depth - 1][row['of']])
for depth, table in enumerate({checked}, 4 - len({checked})):
    for row in table.values(): check(depth, row)"
        ),
    );
    sandbox
}

#[test]
fn a_chain_of_references_is_followed_to_its_end() {
    for (numbers, bad) in [(false, ("routes", 3, 2, "bus")), (true, ("trips", 4, 1, "99"))] {
        let result = search_file(&chain(numbers, bad, false), "in -- python3 -IS load.py {}", 0);
        assert_has(&result, json!({"table": format!("{}.csv", bad.0), "bad_row": bad.1}));
    }
}

#[test]
fn what_depends_on_a_culprit_is_split_off_through_every_table() {
    let sandbox = chain(false, ("routes", 1, 2, "bus"), true);
    search_file(&sandbox, "in --clean ok --rejects bad -- python3 -IS load.py {}", 0);
    let all = |folders| sandbox.ok(&format!("grep -rhv ^id {folders} | sort"));
    assert_eq!(all("ok bad"), all("in"));
    assert_eq!(all("bad").lines().count(), 1 + 2 + 6);
    sandbox.ok("python3 load.py ok");
}

#[test]
fn the_repro_of_a_silent_loader_keeps_the_rows_that_its_culprit_refers_to() {
    let sandbox = chain(false, ("trips", 8, 2, "x"), true);
    search_file(&sandbox, "in --repro least -- python3 -IS load.py {} silent", 0);
    sandbox.ok("sed -i s/,x/,3/ least/trips.csv && python3 load.py least");
}

#[test]
fn a_member_that_is_looked_up_by_its_key_is_blamed_and_not_who_asks_for_it() {
    let sandbox = Sandbox::new();
    let orders = Vec::from_iter((1..=12).map(|n| json!({"id": n, "user": format!("u{}", n % 3)})));
    let users = json!({"u0": {"age": 30}, "u1": {"age": 31}, "u2": {"age": null}});
    sandbox.write("a.json", json!({"orders": orders, "users": users}).to_string());
    sandbox.write("load.py", "import json, sys\nall = json.load(open(sys.argv[1]))\nfor it in all['orders']: all['users'][it['user']]['age'] + 1");
    let result = search_file(&sandbox, "a.json -- python3 -IS load.py {}", 0);
    assert_has(&result, json!({"table": "users", "bad_row": 3}));
}

#[test]
fn where_rows_have_no_cells_one_that_may_only_refer_to_a_bad_one_is_not_named() {
    let search = |bad_customer: usize, bad_order: usize, code: i32| {
        let (sandbox, divisor) = (Sandbox::new(), |is_bad: bool| usize::from(!is_bad));
        let customer = |n| format!("<customer id='{n}' age='{}'/>\n", divisor(n == bad_customer));
        let order =
            |n| format!("<order id='{n}' of='{}' qty='{}'/>\n", n % 6 + 1, divisor(n == bad_order));
        let [customers, orders] =
            [String::from_iter((1..=6).map(customer)), (1..=12).map(order).collect()];
        sandbox.write(
            "a.xml",
            format!("<shop><people>\n{customers}</people><orders>\n{orders}</orders></shop>"),
        );
        sandbox.write(
            "load.py",
            "import sys, xml.etree.ElementTree as xml
customers, orders = xml.parse(sys.argv[1]).getroot()
by = {it.get('id'): it for it in customers}
for it in orders: 1 / int(by[it.get('of')].get('age')) / int(it.get('qty'))",
        );
        search_file(&sandbox, "a.xml -- python3 -IS load.py {}", code)
    };
    assert_has(&search(3, 0, 125), json!({"bad_row": null, "suspects": [2]}));
    // Another order of the same customer loads.
    assert_has(&search(0, 2, 0), json!({"bad_row": 2, "table": "order"}));
}
