//! Searches on a real one-node Slurm cluster, a new one for each test.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use firstbad_tests::{
    Outcome, Running, Runs, Sandbox, Value, eventually, is_running, json, optional, project,
};
use rustix::process::{Signal, geteuid};

const SEARCH: &str = "bisect-run --list builds --work-dir shared";

struct Cluster {
    lab: Child,
    configuration: String,
    sandbox: Sandbox,
}

fn can_run(test: &str) -> bool {
    let is_installed = ["srun", "/usr/sbin/slurmctld", "/usr/sbin/slurmd", "/usr/sbin/munged"]
        .iter()
        .all(|program| optional(program, test).is_some());
    if is_installed && !geteuid().is_root() {
        assert!(std::env::var_os("FIRSTBAD_TEST_ALL").is_none(), "Slurm's daemons need root");
        let notice = format!("skipped {test}: Slurm's daemons need root\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
        return false;
    }
    is_installed
}

fn slurm_lab(sandbox: &Sandbox, script: &str) -> Command {
    let mut command = sandbox.command(project().join("scripts/slurm-lab"));
    command.args(["sh", "-c", script]);
    command
}

impl Cluster {
    /// With builds 1 to 16, bad from 11 on. Their `test.sh` runs `first`, then judges `$1`.
    fn start(test: &str, first: &str) -> Option<Self> {
        let sandbox = can_run(test).then(Sandbox::new)?;
        sandbox.ok("seq 16 >builds; mkdir shared");
        sandbox.script("test.sh", &format!("{first}\n[ $1 -lt 11 ]"));
        // The lab ends when its stdin closes, so also if this process is killed.
        let mut lab = slurm_lab(&sandbox, "echo $SLURM_CONF; cat");
        let mut lab = lab.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(lab.stdout.take().unwrap()).lines().next();
        Some(Self { lab, configuration: line.expect("a cluster").unwrap(), sandbox })
    }

    fn spawn(&self, line: &str) -> Running {
        let mut command = self.sandbox.command("sh");
        let ours = ["SLURM_", "SRUN_", "SQUEUE_", "SCANCEL_"];
        for (name, _) in std::env::vars().filter(|(n, _)| ours.iter().any(|o| n.starts_with(o))) {
            command.env_remove(name);
        }
        command.env("SLURM_CONF", &self.configuration).args(["-c", &format!("exec {line}")]).start()
    }

    fn run(&self, line: &str) -> Outcome {
        self.spawn(line).finish()
    }

    fn search(&self, flags: &str) -> Running {
        self.spawn(&format!("{SEARCH} {flags} -- ./test.sh {{}}"))
    }

    /// The ids of the jobs in these states.
    fn jobs(&self, states: &str) -> Vec<String> {
        let listed = self.run(&format!("squeue --noheader --format %i --states {states}"));
        listed.exits(0).stdout.lines().map(str::to_owned).collect()
    }

    /// Waits until `file` has so many lines, and gives them.
    fn await_lines(&self, file: &str, count: usize) -> Vec<String> {
        eventually(file, || self.sandbox.read(file).matches('\n').count() >= count);
        self.sandbox.read(file).lines().map(str::to_owned).collect()
    }

    #[track_caller]
    fn assert_clean(&self) {
        assert_eq!(self.jobs("pending,running"), [""; 0]);
        eventually("Slurm to tidy up", || self.jobs("completing").is_empty());
        assert_eq!(self.sandbox.ok("ls -A shared"), "");
    }

    #[track_caller]
    fn assert_found(&self, search: Running) -> Outcome {
        let outcome = search.finish().exits(0);
        let result = outcome.json();
        assert_eq!((&result["first_bad"], &result["undecided"]), (&json!("11"), &json!([])));
        self.assert_clean();
        outcome
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        drop(self.lab.stdin.take());
        self.lab.wait().unwrap();
    }
}

/// A line for the test: its first run at `build` notes its job, hangs, and meets TERM with `code`.
fn hang_once(build: u32, code: u8) -> String {
    format!(
        "if [ $1 = {build} ] && mkdir hung-$1; then
             trap 'exit {code}' TERM; echo $SLURM_JOB_ID >>hung; sleep 600; exit {code}
         fi\n"
    )
}

/// First by name, since it takes longest: Slurm's shortest limit is a minute.
#[test]
fn a_job_at_its_time_limit_is_tried_again() {
    let Some(cluster) = Cluster::start("the time limit", &hang_once(8, 1)) else { return };
    let outcome = cluster.assert_found(cluster.search("--launcher 'srun --time 1'"));
    outcome.says("8 will be tried again").says("DUE TO TIME LIMIT");
}

#[test]
fn answers_are_those_of_a_local_run() {
    let Some(cluster) = Cluster::start("searches on Slurm", "") else { return };
    cluster.sandbox.ok("gen-history --builds 20 --rows 300 >expect; git init -q repo; cd repo
                        for n in $(seq 24); do echo $n >n; git add n; git commit -qm $n; done");
    let expect = cluster.sandbox.ok("tail -n 1 expect | cut -d = -f 2");
    // Each setup notes its job, and so does the git test.
    let note = r#"echo "${SLURM_JOB_ID:-none}" >>$WORK/jobs"#;
    cluster.sandbox.script("check.sh", &format!("{note}; [ $(cat built) -lt 17 ]"));
    let searches = [
        (
            "bisect-run --git repo --good main~23",
            format!("--setup '{note}; cp n built' -- ./check.sh"),
            &["status", "first_bad", "last_good"][..],
        ),
        (
            "verify --hist hist --input ref.csv",
            format!("--setup '{note}' --expect {expect}"),
            &["status", "boundary", "checked", "unknown_builds", "transitions"],
        ),
        (
            "row-bisect --csv rows.csv --loader loader.py",
            format!("--setup '{note}'"),
            &["status", "bad_row", "text"],
        ),
    ];
    for (tool, judge, keys) in searches {
        let local = cluster.run(&format!("{tool} {judge}")).exits(0).json();
        cluster.sandbox.write("jobs", "");
        let line = format!("{tool} -j 7 --launcher 'srun -N1' --work-dir shared {judge}");
        let remote = cluster.run(&line).exits(0).json();
        for &key in keys {
            assert!(local[key] != Value::Null && remote[key] == local[key], "{local}\n{remote}");
        }
        let jobs = cluster.sandbox.ok("sort -u jobs");
        assert!(jobs.lines().all(|job| job.parse::<u32>().is_ok()), "{jobs}");
        let runs = remote["runs"].as_array().unwrap().iter();
        assert!(jobs.lines().count() >= runs.filter(|run| run["verdict"] != "cancelled").count());
        cluster.assert_clean();
    }
}

#[test]
fn the_suggested_launcher_runs_probes_side_by_side_in_an_allocation() {
    let meet = "touch up-$1; until [ $(ls up-* | wc -l) -ge 3 ]; do sleep 0.1; done";
    let Some(cluster) = Cluster::start("an allocation", meet) else { return };
    let launcher = cluster
        .sandbox
        .ok("bisect-run --help | xargs -d '\\n' | tr -s ' ' | grep -o \"'srun[^']*'\" | head -1");
    let flags = format!("-j 3 --max-probes 3 --timeout 30 --launcher {launcher}");
    let result =
        cluster.run(&format!("salloc -n4 {SEARCH} {flags} -- ./test.sh {{}}")).exits(125).json();
    assert_eq!(result["undecided"], json!([]));
}

#[test]
fn a_wrong_partition_aborts_with_sruns_message() {
    let Some(cluster) = Cluster::start("a wrong partition", "") else { return };
    let outcome = cluster.search("-j 7 --launcher 'srun -p nowhere'").finish();
    let result = outcome.aborts("| srun: error: invalid partition specified: nowhere").json();
    let verdicts = result["runs"].as_array().unwrap().iter().map(|run| &run["verdict"]);
    // The first probe to give up ends the others.
    let own = Vec::from_iter(verdicts.filter(|verdict| *verdict != "cancelled"));
    assert!(!own.is_empty() && own.iter().all(|verdict| *verdict == "aborted"), "{result}");
    cluster.assert_clean();
}

#[test]
fn a_cancelled_job_is_tried_again_whatever_its_test_exits_with() {
    let lies = hang_once(8, 1) + &hang_once(12, 0);
    let Some(cluster) = Cluster::start("scancel", &lies) else { return };
    let search = cluster.search("--launcher srun");
    for job in 0..2 {
        cluster.run(&format!("scancel {}", cluster.await_lines("hung", job + 1)[job])).exits(0);
    }
    cluster.assert_found(search).says("8 will be tried again").says("12 will be tried again");
}

#[test]
fn a_killed_srun_leaves_no_job() {
    let Some(cluster) = Cluster::start("a killed srun", &hang_once(8, 1)) else { return };
    cluster.sandbox.script("launch", r#"echo $$ >launcher; exec srun "$@""#);
    let search = cluster.search("--launcher ./launch");
    cluster.await_lines("hung", 1);
    cluster.sandbox.ok("kill -KILL $(cat launcher)");
    cluster.assert_found(search).says("8 will be tried again");
}

#[test]
fn time_in_the_queue_is_free_and_a_job_that_never_starts_is_tried_again() {
    let Some(cluster) = Cluster::start("the queue", "") else { return };
    cluster.run("scontrol update PartitionName=lab State=DOWN").exits(0);
    let search = cluster.search("-j 7 --launcher srun --timeout 3");
    eventually("a full queue", || cluster.jobs("pending").len() == 7);
    cluster.run(&format!("scancel {}", cluster.jobs("pending")[0])).exits(0);
    std::thread::sleep(std::time::Duration::from_secs(5));
    cluster.run("scontrol update PartitionName=lab State=UP").exits(0);
    let outcome = cluster.assert_found(search).says("tried again").says("never started");
    let result = outcome.json();
    let runs = result["runs"].as_array().unwrap();
    assert!(runs.iter().any(|run| run["verdict"] == "good" && run["seconds"].as_f64() > Some(5.0)));
}

#[test]
fn what_the_node_cannot_see_is_named() {
    let Some(cluster) = Cluster::start("unseen paths on Slurm", "") else { return };
    let (sandbox, here) = (&cluster.sandbox, cluster.sandbox.ok("pwd -P"));
    sandbox.script("hide", r#"mv "$1" away; srun "$2" "$3" "$4"; mv away "$1"; false"#);
    let outcome = cluster.search("--launcher './hide shared'").finish();
    outcome.aborts(&format!("the node cannot see the work directory {here}/shared"));

    sandbox.ok("mkdir tools; cp $(command -v bisect-run) tools");
    let outcome = cluster.run(&format!("tools/{SEARCH} --launcher './hide tools' -- true"));
    let executable = format!("{here}/tools/bisect-run");
    outcome.aborts(&format!("see the executable {executable}")).says("execve()");
    cluster.assert_clean();
}

#[test]
fn probes_that_no_longer_matter_leave_the_queue() {
    // Early builds hang, and all others wait until one does.
    let first = "if [ $1 -gt 1 ] && [ $1 -lt 6 ]; then echo $$ >>pids; exec sleep 600; fi
                 until [ -s pids ]; do sleep 0.1; done";
    let Some(cluster) = Cluster::start("cancelled probes", first) else { return };
    let result = cluster.assert_found(cluster.search("-j 7 --launcher srun")).json();
    assert!(result["runs"].as_array().unwrap().iter().any(|run| run["verdict"] == "cancelled"));
    eventually("the hung tests to end", || !cluster.sandbox.read("pids").lines().any(is_running));
}

#[test]
fn ctrl_c_empties_the_queue_and_the_journal_goes_on() {
    let first = "if [ $1 != 1 ] && [ $1 != 16 ] && [ ! -e resumed ]; then
                     echo $$ >>pids; exec sleep 600
                 fi; echo $1 >>ran";
    let Some(cluster) = Cluster::start("Ctrl-C on Slurm", first) else { return };
    // Four jobs fit, so the others wait.
    let flags = "--journal journal --launcher 'srun -c2'";
    cluster.search(&format!("{flags} --max-probes 2")).finish().exits(125);
    let search = cluster.search(&format!("{flags} -j 7"));
    let pids = cluster.await_lines("pids", 4);
    eventually("waiting jobs", || cluster.jobs("pending").len() == 3);
    search.signal(Signal::INT);
    assert_eq!(search.finish().dies_of(Signal::INT).json()["status"], "aborted");
    cluster.assert_clean();
    assert!(!pids.iter().any(|pid| is_running(pid)));

    cluster.sandbox.write("resumed", "");
    let result = cluster.assert_found(cluster.search(&format!("{flags} -j 7"))).json();
    assert_eq!(result["reused"], 2);
    assert_eq!(cluster.sandbox.ok("grep -cxE '1|16' ran"), "2");
}

#[test]
fn the_lab_passes_on_the_exit_code_and_leaves_nothing() {
    let Some(sandbox) = can_run("slurm-lab").then(Sandbox::new) else { return };
    let note = "cat $(dirname $SLURM_CONF)/*.pid >>pids";
    let job = "srun sh -c 'echo $$ >>pids; touch up; exec sleep 600'";
    let signalled = slurm_lab(&sandbox, &format!("{note}; exec {job}")).start();
    slurm_lab(&sandbox, &format!("{note}; srun sh -c 'exit 7'")).run().exits(7);
    eventually("the job", || sandbox.path("up").exists());
    signalled.signal(Signal::TERM);
    signalled.finish().dies_of(Signal::TERM);
    let pids = sandbox.read("pids");
    assert_eq!(pids.lines().count(), 7, "three daemons each, and a job");
    assert!(!pids.lines().any(is_running));
    sandbox.assert_no_scratch();
}
