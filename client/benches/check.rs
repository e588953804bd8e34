//! How harmless, true and cheap `offsetbench check` is, for root and for an ordinary user.
//! `scripts/bench-client` builds the programs and runs this. It needs root, and the gains need a CPU
//! with the window.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use offsetbench_report::statistics::median_of;
use serde_json::Value;

const PAIRS: usize = 11;
const CHECK: &str = r#"$AS_USER ./client check --sampler $SAMPLER"#;
const AS_USER: &str = "setpriv --reuid 65534 --regid 65534 --clear-groups";
const FILE_BYTES: usize = 64 << 20;

const JAVA: &str = r#"
import java.nio.file.*;
public class Read {
    public static void main(String[] arguments) throws Exception {
        for (int round = 0; round < 40; round++) {
            try (var in = Files.newInputStream(Path.of("data"))) {
                byte[] buffer = new byte[262144];
                while (in.read(buffer) > 0) {}
            }
        }
    }
}"#;

/// A name, and a command in the shell's words.
type Case = (&'static str, &'static str);

const COPIES: [Case; 5] = [
    ("Perl, concatenation", r#"perl -e '$a="a"x262144; for(1..3000){$b="x$a"}'"#),
    ("Python, bytearray", "$PYTHON -c 'a = bytes(65536)\nfor _ in range(30000): bytearray(a)'"),
    (
        "NumPy, copy",
        "$PYTHON -c 'import numpy; a = numpy.ones(4096)\nfor _ in range(100000): a.copy()'",
    ),
    (
        "Node, Buffer.copy",
        "node -e 'const a = Buffer.alloc(262144, 1), b = Buffer.alloc(262144, 1)
                  for (let i = 0; i < 5000; i++) a.copy(b, 4)'",
    ),
    ("Python, repetition", "$PYTHON -c 'for _ in range(1500): (\"a\" * 262145) * 14'"),
];

const READS: [Case; 4] = [
    ("Java, read", "java -cp . Read"),
    (
        "NumPy, fromfile",
        "$PYTHON -c 'import numpy\nfor _ in range(30): numpy.fromfile(\"data\", dtype=\"u1\")'",
    ),
    ("Node, readFileSync", "node -e 'for (let i = 0; i < 20; i++) fs.readFileSync(\"data\")'"),
    (
        "cat into readinto",
        "sh -c 'cat $(yes data | head -n 8) | $PYTHON -c \"import numpy, sys
buffer = numpy.empty(1 << 20, \\\"u1\\\")
while sys.stdin.buffer.readinto(buffer): pass\"'",
    ),
];

/// These need the programs of the folder `INPUTS`.
const INPUTS: [Case; 4] = [
    ("varying_offsets", "./varying_offsets 0 600000"),
    ("neighbour_vecs", "./neighbour_vecs 4096"),
    ("one_large_read", "./one_large_read data 8"),
    (
        "frame_copy",
        "env GLIBC_TUNABLES=glibc.cpu.x86_non_temporal_threshold=0x4041 ./frame_copy 1048576 64 1000",
    ),
];

/// Each succeeds only if no call was cut, changed or put off.
const WHOLE: [Case; 16] = [
    ("low_water_read", "./low_water_read"),
    ("doctest_fails", "sh -c './doctest_fails >/dev/null; test $? = 1'"),
    ("sanitized", "./sanitized movsb 16 100 0.2"),
    ("crowd", "./crowd 600 2"),
    ("leader_exits", "./leader_exits 1"),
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
    ("Python, 66000 bytes", "$PYTHON -c 'a = bytes(66000)\nfor _ in range(300000): bytearray(a)'"),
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
    let parts: [(_, fn(&Bench)); 10] = [
        ("check-whole", whole),
        ("check-inputs", inputs),
        ("check-moves", moves),
        ("check-host", host),
        ("check-share", share),
        ("check-copies", |bench| gain(bench, &COPIES)),
        ("check-reads", reads),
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
        shell.env("PYTHON", env::var_os("BENCH_PYTHON").unwrap_or("python3".into()));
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
        self.shell("sync data; rm -rf rows.db repository *.class inner outer");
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

fn inputs(bench: &Bench) {
    bench.write_data();
    gain(bench, &INPUTS);
}

/// Follows the advice to move a buffer: what is left, and the time saved at most and as timed.
fn moves(bench: &Bench) {
    let tunable = "env GLIBC_TUNABLES=glibc.cpu.x86_non_temporal_threshold=0x4041";
    let cases = [
        ("./copier memcpy DISTANCE 100 0.5".to_owned(), 16),
        ("./copier pread DISTANCE 100 0.5".to_owned(), 16),
        ("./copier pwrite DISTANCE 100 0.5".to_owned(), 16),
        ("./frame_copy 65536 DISTANCE 20000".to_owned(), 16),
        (format!("{tunable} ./frame_copy 1048576 DISTANCE 1000"), 64),
    ];
    for (command, distance) in cases {
        let at = |distance: i64| command.replace("DISTANCE", &distance.to_string());
        let found = bench.check("", &at(distance)).map(|(found, _)| found).unwrap_or_default();
        let Some(bytes) = found["sites"][0]["move_by"].as_i64() else {
            println!("  {command}: no move is advised here");
            continue;
        };
        let moved = at(distance + bytes.abs());
        // The copier runs for a fixed time and prints its rate. The others do a fixed amount of work.
        let rate = |command: &str| {
            let started = Instant::now();
            let output = bench.shell(command).unwrap();
            if output.is_empty() {
                1.0 / started.elapsed().as_secs_f64()
            } else {
                number_in(&output, 1)
            }
        };
        let gain = median_of((0..3).map(|_| rate(&moved) / rate(&at(distance)))).unwrap();
        println!(
            "  {command}: moved by {bytes}, {:.1}% is left; at most {}, timed {}",
            percent_in_window(&bench.check("", &moved).unwrap().0, "share"),
            saved(&found["speedup"]),
            saved(&gain.into()),
        );
    }
}

/// Of the run time.
fn saved(speedup: &Value) -> String {
    format!("{:.0}%", 100.0 - 100.0 / speedup.as_f64().unwrap_or(1.0))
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

fn reads(bench: &Bench) {
    bench.write_data();
    fs::write(bench.work.join("Read.java"), JAVA).unwrap();
    bench.shell("javac Read.java");
    gain(bench, &READS);
}

/// The share of the run time that each cure saves, at most and as verified.
fn gain(bench: &Bench, cases: &[Case]) {
    // Verifying samples nothing, so once serves both samplers.
    let flags = if bench.sampler == "perf" { "--verify" } else { "" };
    for (name, command) in cases {
        // Otherwise the sampled run alone would wait for the program to load from disk.
        let warmed = bench.shell(command);
        let Some((found, _)) = warmed.and_then(|_| bench.check(flags, command)) else {
            println!("  {name:20} skipped: it does not run here");
            continue;
        };
        print!("  {name:20} {:3.0}% slow", percent_in_window(&found, "share"));
        for (index, cure) in found["cures"].as_array().unwrap().iter().enumerate() {
            let names: Vec<_> = cure["environment"].as_object().unwrap().keys().cloned().collect();
            print!("; {}: at most {}", names.join(" and "), saved(&cure["speedup"]["high"]));
            if let Some(trial) = found["trials"].get(index) {
                print!(", verified {}", saved(&trial["gain"]["median"]));
            }
        }
        println!();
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
