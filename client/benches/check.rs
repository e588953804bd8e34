//! How harmless, true and cheap `offsetbench check` is, for root and for an ordinary user.
//! `scripts/bench-client` builds the programs and runs this. It needs root.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use offsetbench_report::statistics::median_of;
use serde_json::Value;

const PAIRS: usize = 11;
const CHECK: &str = r#"$AS_USER ./client check --sampler $SAMPLER"#;
const AS_USER: &str = "setpriv --reuid 65534 --regid 65534 --clear-groups";
const FILE_BYTES: usize = 64 << 20;

/// A name, and a command in the shell's words.
type Case = (&'static str, &'static str);

/// Each succeeds only if no call was cut, changed or put off.
const WHOLE: [Case; 16] = [
    ("low_water_read", "./low_water_read"),
    ("doctest_fails", "sh -c './doctest_fails >/dev/null; test $? = 1'"),
    ("sanitized", "./sanitized movsb 16 100 0.2"),
    ("crowd", "./crowd 600 2"),
    ("leader_exits", "sh -c './leader_exits 1; test $? = 7'"),
    ("varying_offsets", "./varying_offsets 0 100000"),
    ("neighbour_vecs", "./neighbour_vecs 4096"),
    ("one_large_read", "./one_large_read data 2"),
    ("frame_copy", "./frame_copy 65536 16 5000"),
    ("whole_calls", "./whole_calls . 0.4"),
    ("ignored_signal_write", "./ignored_signal_write"),
    (
        "unbuffered_child",
        "sh -c '/usr/bin/python3 -u unbuffered_child.py | (sleep 0.6; wc -c) | grep -x 1000001'",
    ),
    ("uring_wait both", "./uring_wait both"),
    ("uring_wait split", "./uring_wait split"),
    ("uring_wait timeout", "sh -c './uring_wait timeout | grep \"after 3.. ms\"'"),
    ("idle_threads", "./idle_threads 2000 2"),
];

const CLEAN: [Case; 7] = [
    ("cat", "sh -c 'for _ in $(seq 60); do cat data; done >/dev/null'"),
    ("cp", "sh -c 'for _ in $(seq 12); do cp data copy; rm copy; done'"),
    ("tar", "sh -c 'for _ in $(seq 10); do tar cf data.tar data; rm data.tar; done'"),
    ("gzip", "sh -c 'head -c 24000000 data | gzip -1 >/dev/null'"),
    (
        "sqlite3",
        "sqlite3 rows.db 'create table t as with recursive n(i) as (select 1 union all select i + 1
         from n limit 400000) select i, randomblob(200) b from n; create index j on t(b)'",
    ),
    ("git", "sh -c 'git init -q repository; git -C repository hash-object -w ../data'"),
    ("Python, 66000 bytes", "python3 -c 'a = bytes(66000)\nfor _ in range(300000): bytearray(a)'"),
];

struct Bench {
    /// The client, the programs, and scratch files.
    work: PathBuf,
    sampler: &'static str,
}

fn main() {
    let (Some(client), Some(work)) = (env::var_os("BENCH_CLIENT"), env::var_os("BENCH_WORK"))
    else {
        return eprintln!("run scripts/bench-client");
    };
    // An ordinary user may not be able to reach the client where it was built.
    let work = PathBuf::from(work);
    fs::copy(client, work.join("client")).unwrap();
    fs::set_permissions(&work, fs::Permissions::from_mode(0o777)).unwrap();
    let parts: [(_, fn(&Bench)); 6] = [
        ("check-whole", whole),
        ("check-host", host),
        ("check-share", share),
        ("check-clean", clean),
        ("check-slowdown", slowdown),
        ("check-cost", cost),
    ];
    let chosen: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, part) in parts {
        if chosen.is_empty() || chosen.iter().any(|word| word == name || word == "check") {
            for sampler in ["perf", "user"] {
                let bench = Bench { work: work.clone(), sampler };
                println!("\n{name}, {sampler}");
                match bench.check("--window 1..31", "true") {
                    Some(_) => part(&bench),
                    None => println!("  skipped: this sampler is not allowed here"),
                }
            }
        }
    }
}

impl Bench {
    /// The output of a shell line, if it succeeds.
    fn shell(&self, line: &str) -> Option<String> {
        let mut shell = Command::new("bash");
        shell.args(["-c", line]).current_dir(&self.work).stderr(Stdio::null());
        shell.env("SAMPLER", self.sampler);
        let output = shell
            .env("AS_USER", if self.sampler == "user" { AS_USER } else { "" })
            .output()
            .unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// The findings, and the command's output.
    fn check(&self, flags: &str, command: &str) -> Option<(Value, String)> {
        let output =
            self.shell(&format!("rm -f found; {CHECK} --output found {flags} -- {command}"))?;
        let found = serde_json::from_slice(&fs::read(self.work.join("found")).unwrap()).unwrap();
        Some((found, output))
    }

    fn write_data(&self) {
        let mut data = vec![0; FILE_BYTES];
        fastrand::Rng::with_seed(1).fill(&mut data);
        fs::write(self.work.join("data"), data).unwrap();
        self.shell("sync data; rm -rf rows.db repository inner outer");
    }
}

fn number_in(output: &str, index: usize) -> f64 {
    output.split_whitespace().nth(index).unwrap().parse().unwrap()
}

fn percent_in_window(found: &Value, figure: &str) -> f64 {
    found["in_window"][figure].as_f64().unwrap() * 100.0
}

fn whole(bench: &Bench) {
    bench.write_data();
    for (name, command) in WHOLE {
        let program = name.split(' ').next().unwrap();
        if bench.shell(&format!("ls {program} || ls {program}.py")).is_none() {
            println!("  {name:22} skipped: it is not here");
            continue;
        }
        match bench.check("--window 1..31", command) {
            Some((found, output)) => println!(
                "  {name:22} whole; {:.0}% slow, not judged {}; {}",
                percent_in_window(&found, "share"),
                found["unjudged"],
                output.trim().replace('\n', "; ")
            ),
            None => println!("  {name:22} CUT OR CHANGED"),
        }
    }
}

/// Against a program that times its own copies, for 2 s of CPU time. It times whole calls, of which
/// perf counts only the copy.
fn share(bench: &Bench) {
    let cases = [
        ("rep movsb, 32 KiB", "./copier movsb 8 PERCENT 2"),
        ("the same, 8 threads", "./copier movsb 8 PERCENT 2 32768 8"),
        ("memcpy, 32 KiB", "./copier memcpy 8 PERCENT 2"),
        ("pread 32 KiB, tmpfs", "./copier pread 8 PERCENT 2"),
        ("pread 2 MiB, on disk", "env COPIER_FOLDER=. ./copier pread 8 PERCENT 2 2097152"),
    ];
    for (name, command) in cases {
        print!("  {name:20} true -> found (+ not judged):");
        for percent in ["10", "50", "90"] {
            let copier = command.replace("PERCENT", percent);
            let (found, output) = bench.check("--window 1..31", &copier).unwrap();
            let (truth, share) =
                (number_in(&output, 0) * 100.0, percent_in_window(&found, "share"));
            let unjudged =
                found["unjudged"].as_object().unwrap().values().filter_map(Value::as_f64);
            print!(
                "  {truth:4.1} -> {share:4.1} (+{:.1})",
                unjudged.fold(0.0, |sum, it| sum + it * 100.0)
            );
        }
        println!();
    }
}

/// What `--all` takes of a host that copies on one CPU and starts processes without end on the other.
fn host(bench: &Bench) {
    if bench.sampler != "perf" {
        return println!("  skipped: only perf can");
    }
    for seconds in [3, 30] {
        let figures = bench.shell(&format!(
            "./copier memcpy 16 50 100 & copier=$!; while :; do ./copier memcpy 16 100 0.002; done >/dev/null &
             trap 'kill $copier $!' EXIT
             /usr/bin/time -f '%U %S %M' -o used {CHECK} --all --seconds {seconds} --output found; cat used"
        ));
        let (figures, found) = (figures.unwrap(), fs::read(bench.work.join("found")).unwrap());
        let found: Value = serde_json::from_slice(&found).unwrap();
        let own = number_in(&figures, 0) + number_in(&figures, 1);
        println!(
            "  {seconds:2} s: {own:.2} s of CPU time, {:.2}% of the host's; {:.0} MiB",
            100.0 * own / found["cpu_seconds"].as_f64().unwrap(),
            number_in(&figures, 2) / 1024.0
        );
    }
}

/// Programs that must not be accused.
fn clean(bench: &Bench) {
    bench.write_data();
    for (name, command) in CLEAN {
        match bench.check("--window 1..31", command) {
            Some((found, _)) => println!(
                "  {name:20} {:.1}% in the window, at most {:.1}%, from {} samples",
                percent_in_window(&found, "share"),
                percent_in_window(&found, "high"),
                found["samples"]
            ),
            None => println!("  {name:20} skipped: it does not run here"),
        }
    }
}

/// The last case mostly waits for another process, and so pays for each context switch.
fn slowdown(bench: &Bench) {
    let cases = [
        ("rep movsb", "./copier movsb 16 100 0.5 32768 1 200"),
        ("pread", "./copier pread 16 100 0.5"),
        ("two processes in turns", "./shapes in-turns 0.25"),
    ];
    for (name, copier) in cases {
        let pair = |_| {
            let plain = bench.shell(copier).unwrap();
            let (_, sampled) = bench.check("--window 1..31", copier).unwrap();
            (number_in(&plain, 1) / number_in(&sampled, 1) - 1.0) * 100.0
        };
        let percent = median_of((0..PAIRS).map(pair)).unwrap();
        println!("  {name:24} {percent:.1}% slower");
    }
}

/// What `check` adds before and after the program, and its memory at ten times the length.
fn cost(bench: &Bench) {
    bench.write_data();
    let reads = "perl -e 'for (1..20) { open F, \"data\"; sysread F, $_, 64 << 20 }'";
    let cases = [
        ("nothing in the window", "./copier movsb 16 0 1"),
        ("copies, 1 s", "./copier memcpy 16 100 1"),
        ("copies, 10 s", "./copier memcpy 16 100 10"),
        ("reads of 64 MiB", reads),
    ];
    for (name, command) in cases {
        let timed = |file| format!("/usr/bin/time -f '%e %M' -o {file}");
        let line = format!("{} {CHECK} {} {command}", timed("outer"), timed("inner"));
        let figures = bench.shell(&format!("{line} >/dev/null; cat outer inner")).unwrap();
        let added = number_in(&figures, 0) - number_in(&figures, 2);
        println!("  {name:22} {added:.2} s more, {:.0} MiB", number_in(&figures, 1) / 1024.0);
    }
}
