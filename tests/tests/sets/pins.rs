use crate::*;

const FILES: &str = "--old old --new new";

fn files(old: &str, new: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("old", old);
    sandbox.write("new", new);
    sandbox
}

#[test]
fn only_the_names_that_differ_are_items() {
    let sandbox = files(
        "# frozen\nFlask==2.0\nsame_name==1\ngone==1\n\nlast==1\n",
        "first==1\r\nflask==3.0  # via app\r\nlast==2\r\nSame-Name == 1\r\n# other words\r\n",
    );
    for (test, name, mixed) in [
        (
            "! grep -q 3.0 $1",
            "flask",
            "# frozen\nflask==3.0  # via app\nsame_name==1\ngone==1\n\nlast==1\n",
        ),
        ("grep -q gone $1", "gone", "# frozen\nFlask==2.0\nsame_name==1\n\nlast==1\n"),
        (
            "! grep -q first $1",
            "first",
            "first==1\n# frozen\nFlask==2.0\nsame_name==1\ngone==1\n\nlast==1\n",
        ),
    ] {
        let result = search(&sandbox, FILES, test).exits(0).json();
        assert_eq!(
            (culprits(&result), &result["items"]),
            (vec![format!("{name} cause")], &json!(4))
        );
        assert_eq!(sandbox.read("repro"), mixed);
    }
}

#[test]
fn a_kernels_setting_that_is_off_stays_so_in_the_mixed_file() {
    let sandbox = files(
        "CONFIG_A=y\n# CONFIG_B is not set\n",
        "# CONFIG_A is not set\nCONFIG_B=m\n# CONFIG_C is not set\n",
    );
    let result = search(&sandbox, FILES, "grep -q A=y $1").exits(0).json();
    assert_eq!((culprits(&result), &result["items"]), (vec!["CONFIG_A cause".into()], &json!(3)));
    assert_eq!(sandbox.read("repro"), "# CONFIG_A is not set\n# CONFIG_B is not set\n");
}

#[test]
fn two_packages_that_must_move_together_are_found_together() {
    let pins = |version: u8| {
        let names =
            ('a'..='t').map(|it| format!("pkg-{it}")).chain(["web".into(), "@its/kit".into()]);
        String::from_iter(names.map(|name| format!("{name}@{version}\n")))
    };
    let sandbox = files(&pins(1), &pins(2));
    sandbox.script("install", "[ $(grep -c -e web@2 -e kit@2 $1) != 1 ] && cp $1 $2/pins");
    let line = "firstbad pin old new --setup './install {} {tmp}' -- '! grep -q web@2 {tmp}/pins'";
    let outcome = sandbox.sh(line).exits(0).says("web@1 → web@2").says("needed by the other");
    assert_eq!(outcome.stdout, "web\n@its/kit\n");
}

#[test]
fn the_setup_ends_on_the_new_file() {
    let sandbox = files("a==1\nb==1\nc==1\n", "a==2\nb==2\nc==2\n");
    let line = "firstbad pin old new --no-prove --setup 'cp {} installed' -- grep b==1 installed";
    assert_eq!(sandbox.sh(line).exits(0).stdout, "b\n");
    assert_eq!(sandbox.read("installed"), sandbox.read("new"));
}

#[test]
fn wrong_files_are_refused() {
    search(&files("A=1\n", "# the same\nexport A=1 \n"), FILES, "false")
        .aborts("nothing to search");
    search(&files("", ""), FILES, "false").aborts("nothing to search");
    search(&files("a==1\nb==1\nA==2\n", ""), FILES, "false")
        .aborts("names `A` twice, on lines 1 and 3");
    search(&files("A=1", "A=2"), "--old old", "false").aborts("--new FILE is missing");
    files("A=1", "A=2").sh("firstbad pin old new -- false {items}").aborts("for a list of items");
    files("A=1", "A=2").sh("firstbad pin old -- false {}").aborts("name two files");
}

#[test]
fn a_quoted_value_may_span_lines() {
    let sandbox = files("KEY=\"a\nb\\\"\nc\"\nZ='1\n'\n", "KEY=\"a\nx\\\"\ny\"\nZ='2\n'\n");
    let result = search(&sandbox, FILES, "! grep -q x $1").exits(0).json();
    assert_eq!((culprits(&result), &result["items"]), (vec!["KEY cause".into()], &json!(2)));
    assert_eq!(sandbox.read("repro"), "KEY=\"a\nx\\\"\ny\"\nZ='1\n'\n");
    search(&files("A=1\nB=\"x\nC=1\n", "A=2\n"), FILES, "false").aborts("quote on line 2");
}

#[test]
fn another_order_is_named_when_the_new_pins_pass() {
    let sandbox = files("A=1\nB=2\nC=3\n", "B=2\nA=1\nC=4\n");
    search(&sandbox, FILES, "head -1 $1 | grep -q A").exits(1).says("in another order");
}

#[test]
fn a_failure_that_only_the_first_probe_has_blames_no_pin() {
    let sandbox = files("a==1\nb==1\nsix==1\n", "a==2\nb==2\n");
    let outcome = search(&sandbox, FILES, "cat $1 >>installed; grep -q six installed").exits(1);
    let result = outcome.says("what a probe left behind").json();
    assert_has(&result, json!({"status": "unstable", "culprits": []}));
}

#[test]
fn half_of_a_harmless_pair_gives_way_to_a_pin_whose_undo_passes() {
    let sandbox = files("UNIT=s\nT=2\nMODE=ok\n", "UNIT=ms\nT=2000\nMODE=new\n");
    let test = ". $1; [ $UNIT = s ] || T=$((T / 1000)); [ $T = 2 ] && [ $MODE = ok ]";
    assert_eq!(culprits(&search(&sandbox, FILES, test).exits(0).json()), ["MODE cause"]);
}

#[test]
fn each_kind_of_file_is_read_by_its_own_rules() {
    for (old, new, bad, culprit) in [
        ("DIR=C:\\data\\\nDEBUG=0\n", "DIR=C:\\data\\\nDEBUG=1\n", "DEBUG=1", "DEBUG"),
        ("CONFIG_A=y\n", "CONFIG_A=m\n# CONFIG_B is not set\n", "CONFIG_B", "CONFIG_B"),
        ("a==1 ; os_name < 'x'\n", "a==2 ; os_name < 'y'\n", "a==2", "a"),
        ("app@1 /a\n├── a@1\n└── b@1\n", "app@1 /a\n├── a@2\n└── b@2\n", "b@2", "b"),
        ("a==1\nb==1\n", "a==2 \\\n  --hash=x:1\nb==1 --hash=x:2\n", "^a==2$", "a"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("old", old);
        sandbox.write("new", new);
        assert_eq!(
            sandbox.ok(&format!("firstbad pin old new -- '! grep \"{bad}\" {{}}'")),
            culprit
        );
    }
}
