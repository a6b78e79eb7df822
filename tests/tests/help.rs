//! Help, man pages and completions, tried in the real `man` and the real shells.

use firstbad_tests::{Runs, Sandbox, optional};

const PROGRAMS: [&str; 9] = [
    "bisect-run",
    "firstbad",
    "gen-history",
    "git-firstbad",
    "judge",
    "report",
    "row-bisect",
    "set-bisect",
    "verify",
];
/// Whatever has flags of its own.
const TOOLS: [&str; 18] = [
    "bisect-run",
    "gen-history",
    "judge",
    "report",
    "row-bisect",
    "set-bisect",
    "verify",
    "git-firstbad",
    "firstbad commit",
    "firstbad build",
    "firstbad row",
    "firstbad hunk",
    "firstbad item",
    "firstbad pin",
    "firstbad report",
    "firstbad verify",
    "firstbad judge",
    "firstbad lab",
];

/// A line as typed, and what Tab makes of its last word.
const COMPLETIONS: [(&str, &str); 9] = [
    ("firstbad com", "commit"),
    ("firstbad commit v1 --on-timeout b", "bad"),
    ("firstbad row som", "some.json"),
    ("firstbad build . -- row-bis", "row-bisect"),
    ("report --htm", "--html"),
    ("report --headings e", "en"),
    ("report --row-result som", "some.json"),
    ("bisect-run --hist . -- row-bis", "row-bisect"),
    ("judge -- cat som", "some.json"),
];

/// The long flags that `--help` lists.
fn flags(sandbox: &Sandbox, tool: &str) -> Vec<String> {
    let help = sandbox.ok(&format!("{tool} --help"));
    let listed = help.lines().filter(|line| line.starts_with("  -"));
    let long = listed.filter_map(|line| line.split(' ').find(|word| word.starts_with("--")));
    let mut flags: Vec<_> = long.map(str::to_owned).collect();
    flags.sort();
    assert!(flags.len() > 5, "{help}");
    flags
}

/// A sandbox with every tool's completions in `done/`, under the name that `pattern` gives.
fn with_completions(shell: &str, pattern: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("some.json", "");
    for tool in PROGRAMS {
        let script = sandbox.ok(&format!("{tool} --generate {shell}"));
        sandbox.write(&format!("done/{}", pattern.replace('*', tool)), script + "\n");
    }
    sandbox
}

#[test]
fn help_and_version_exit_zero() {
    let sandbox = Sandbox::new();
    for tool in TOOLS {
        assert!(sandbox.ok(&format!("{tool} --help")).contains("\nExamples:\n  # "), "{tool}");
    }
    for tool in PROGRAMS {
        let version = format!("{tool} {}", env!("CARGO_PKG_VERSION"));
        assert_eq!(sandbox.ok(&format!("{tool} --version")), version);
    }
    assert_eq!(sandbox.ok("ls -A"), "");
}

#[test]
fn help_for_commits_opens_with_three_examples_and_eight_flags() {
    let help = Sandbox::new().ok("firstbad commit --help");
    let parts: Vec<_> = help.split("\n\n").collect();
    let counts =
        [parts[2].matches("\n  firstbad commit").count(), parts[3].matches("\n  --").count()];
    assert_eq!(counts, [3, 8], "{help}");
    assert!(["--input", "--expect", "--hist"].iter().all(|flag| !help.contains(flag)), "{help}");
}

#[test]
fn a_mistyped_flag_gets_a_suggestion() {
    let sandbox = Sandbox::new();
    for tool in TOOLS {
        sandbox.sh(&format!("{tool} --queit")).aborts("did you mean --quiet?");
        sandbox.sh(&format!("{tool} --generate pdf")).aborts("man or bash or zsh or fish");
    }
    sandbox.sh("bisect-run --max-probe 3").aborts("did you mean --max-probes?");
}

#[test]
fn every_flag_is_in_the_man_page_and_in_each_completion() {
    let sandbox = Sandbox::new();
    for tool in TOOLS {
        let [man, bash, zsh, fish] = ["man", "bash", "zsh", "fish"]
            .map(|kind| sandbox.ok(&format!("{tool} --generate {kind}")));
        for flag in flags(&sandbox, tool) {
            assert!(man.contains(&format!("{}\\fR", flag.replace('-', "\\-"))), "{tool} {flag}");
            assert!(bash.split([' ', '\'']).any(|word| word == flag), "{tool} {flag}");
            assert!(zsh.replace("=[", "[").contains(&format!("'*{flag}[")), "{tool} {flag}");
            assert!(fish.contains(&format!(" -l {} ", &flag[2..])), "{tool} {flag}");
        }
    }
}

#[test]
fn man_shows_the_examples_as_they_are_typed() {
    let Some(groff) = optional("groff", "the man pages") else { return };
    let sandbox = Sandbox::new();
    for tool in TOOLS {
        sandbox.ok(&format!("{tool} --generate man >page.1"));
        let arguments = ["-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=400n", "page.1"];
        let page = sandbox.command(&groff).args(arguments).run().exits(0);
        assert_eq!(page.stderr, "", "{tool}");
        let help = sandbox.ok(&format!("{tool} --help"));
        let examples = help.split_once("\nExamples:\n").unwrap().1.lines().map(str::trim);
        for example in examples.take_while(|it| !it.is_empty()).filter(|it| !it.starts_with('#')) {
            assert!(page.stdout.contains(example), "{example}\n{}", page.stdout);
        }
    }
}

#[test]
fn bash_completes_flags_choices_and_commands() {
    let sandbox = with_completions("bash", "*");
    let offered = |line: &str| {
        let script = r#"source "done/$1"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            compopt() { mapfile -t COMPREPLY < <(echo "${COMPREPLY[@]}" | xargs -rn1; compgen -f -- "$word"); }
            read -r _ _ function _ < <(complete -p "$1"); "$function"
            printf '%s\n' "${COMPREPLY[@]}" | LC_ALL=C sort -u"#;
        let mut bash = sandbox.command("bash");
        let said = bash.args(["-c", script, "bash"]).args(line.split(' ')).run().exits(0);
        said.stdout.lines().map(str::to_owned).collect::<Vec<_>>()
    };
    for tool in TOOLS {
        assert_eq!(offered(&format!("{tool} --")), flags(&sandbox, tool));
    }
    for (line, word) in COMPLETIONS.into_iter().chain([("report --headings = k", "ko")]) {
        assert_eq!(offered(line), [word], "{line}");
    }
}

#[test]
fn fish_completes_flags_choices_and_commands() {
    let Some(fish) = optional("fish", "the fish completions") else { return };
    let sandbox = with_completions("fish", "*.fish");
    let offered = |line: &str| {
        let script = "for file in done/*; source $file; end; complete -C $argv[1]";
        let said = sandbox.command(&fish).args(["--no-config", "-c", script, line]).run().exits(0);
        assert_eq!(said.stderr, "");
        let mut words: Vec<_> =
            said.stdout.lines().map(|line| line.split('\t').next().unwrap().to_owned()).collect();
        words.sort();
        words
    };
    for tool in TOOLS {
        assert_eq!(offered(&format!("{tool} --")), flags(&sandbox, tool));
    }
    for (line, word) in COMPLETIONS {
        assert!(offered(line).contains(&word.to_owned()), "{line}: {:?}", offered(line));
    }
}

#[test]
fn zsh_completes_flags_choices_and_commands() {
    let Some(zsh) = optional("zsh", "the zsh completions") else { return };
    let sandbox = with_completions("zsh", "_*");
    // Completion needs a terminal. There, Ctrl-T saves the line as Tab left it, and clears it.
    sandbox.write(
        "setup",
        "fpath=($PWD/done $fpath); autoload -U compinit; compinit -uD
        keep() { print -r -- $BUFFER >>lines; BUFFER= }; zle -N keep; bindkey -e '^T' keep
        PS1=ready",
    );
    let script = r#"zmodload zsh/zpty; zpty shell zsh -fi; zpty -w shell 'source setup'
        zpty -r shell screen '*ready*'
        for line; zpty -wn shell "$line"$'\t\C-t'
        zpty -w shell exit; zpty -r shell"#;
    let quiet = TOOLS.map(|tool| format!("{tool} --quie"));
    let cases: Vec<_> =
        COMPLETIONS.into_iter().chain(quiet.iter().map(|line| (&**line, "--quiet"))).collect();
    let mut command = sandbox.command("timeout");
    command.arg("90").arg(zsh).args(["-fc", script, "zsh"]).args(cases.iter().map(|case| case.0));
    let screen = command.run().stdout;
    let lines = sandbox.read("lines");
    let completed: Vec<_> =
        lines.lines().filter_map(|line| line.split_whitespace().last()).collect();
    assert_eq!(completed, cases.iter().map(|case| case.1).collect::<Vec<_>>(), "{screen}");
}
