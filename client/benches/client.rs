//! The client's speed and reliability. `scripts/bench-client` builds the yardsticks and runs this.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use offsetbench_report::analysis::{SweepReading, Tunable};
use offsetbench_report::{Question, Rate, Report, Summary};

const PAIRS: usize = 5;
/// Waking another virtual CPU takes very uneven times.
const PIPE_PAIRS: usize = 15;
const RUNS: usize = 30;

struct Bench {
    client: PathBuf,
    /// The yardsticks, and scratch files.
    work: PathBuf,
}

fn main() {
    let (Some(client), Some(work)) = (env::var_os("BENCH_CLIENT"), env::var_os("BENCH_WORK"))
    else {
        return eprintln!("run scripts/bench-client");
    };
    let bench = Bench { client: client.into(), work: work.into() };
    let parts: [(_, fn(&Bench)); 5] = [
        ("cost", cost),
        ("reference", reference),
        ("vector", vector),
        ("pipe", pipe),
        ("noise", noise),
    ];
    let chosen: Vec<_> = env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    for (name, part) in
        parts.into_iter().filter(|part| chosen.is_empty() || chosen.iter().any(|it| it == part.0))
    {
        println!("\n{name}");
        part(&bench);
    }
}

impl Bench {
    fn pinned(&self, cpus: &str, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new("taskset");
        command
            .args(["-c", cpus])
            .arg(program)
            .env("XDG_STATE_HOME", &self.work)
            .stderr(Stdio::null());
        command
    }

    fn yardstick(&self, name: &str) -> Option<PathBuf> {
        let found = Some(self.work.join(name)).filter(|it| it.exists());
        if found.is_none() {
            println!("  skipped: no {name}.c in the folder REFERENCE");
        }
        found
    }

    /// The report, the seconds, and the most KiB that one process held.
    fn measure(&self, cpus: &str, arguments: &[&str]) -> (Report, f64, f64) {
        let (file, memory) = (self.work.join("report.json"), self.work.join("memory"));
        let mut command = self.pinned(cpus, "time");
        command.args(["-f", "%M", "-o"]).arg(&memory).arg(&self.client).args(arguments);
        let (_, seconds) = timed(command.args(["--no-upload", "--output"]).arg(&file));
        let kib = fs::read_to_string(memory).unwrap().trim().parse().unwrap();
        (Report::from_json(&fs::read(file).unwrap()).unwrap(), seconds, kib)
    }

    fn sweep(&self, size: usize, routines: &[&str]) -> Command {
        let mut command = self.pinned("0", &self.client);
        command.args(["internal-sweep", &size.to_string()]).args(routines);
        command
    }
}

fn timed(command: &mut Command) -> (String, f64) {
    let began = Instant::now();
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?} failed");
    (String::from_utf8(output.stdout).unwrap(), began.elapsed().as_secs_f64())
}

fn column(table: &str, index: usize) -> Vec<Rate> {
    table.lines().map(|line| Rate(line.split('\t').nth(index).unwrap().parse().unwrap())).collect()
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn cost(bench: &Bench) {
    for arguments in [&[][..], &["--suite", "all", "--counters"]] {
        let runs: Vec<_> = (0..PAIRS).map(|_| bench.measure("0,1", arguments)).collect();
        let (seconds, resident) =
            (median(runs.iter().map(|it| it.1)), median(runs.iter().map(|it| it.2)) / 1024.0);
        println!("  {arguments:?}: {seconds:.2} s, {resident:.0} MiB resident");
    }
}

/// Both are read by the same rule, without a control.
fn reference(bench: &Bench) {
    let Some(yardstick) = bench.yardstick("sweep") else { return };
    for (routine, size) in [("rep_movsb", 4096), ("libc", 4096), ("read", 32768)] {
        let mut commands = [bench.sweep(size, &[routine]), bench.pinned("0", &yardstick)];
        commands[1].args([routine, &size.to_string()]);
        let pairs: Vec<_> = (0..PAIRS).map(|_| commands.each_mut().map(timed)).collect();
        for (side, name) in ["ours", "reference"].into_iter().enumerate() {
            let sweeps = pairs.iter().map(|pair| SweepReading::of(&column(&pair[side].0, 1), None));
            let worst: Vec<_> = sweeps.map(|it| it.worst().copied()).collect();
            let windows: Vec<_> = worst
                .iter()
                .map(|it| it.map_or("none".into(), |it| it.window.to_string()))
                .collect();
            let slowdown = median(worst.iter().map(|it| it.map_or(1.0, |it| it.slowdown)));
            let ms = 1e3 * median(pairs.iter().map(|pair| pair[side].1));
            println!("  {routine:9} {name:9} {ms:4.0} ms  {slowdown:.2}x  {}", windows.join(" "));
        }
    }
}

fn vector(bench: &Bench) {
    for size in (10..=18).map(|power| 1 << power) {
        let (table, _) = timed(
            bench.sweep(size, &["vector", "libc"]).env("GLIBC_TUNABLES", Tunable::ALL[0].setting()),
        );
        let ratios: Vec<_> = column(&table, 1)
            .into_iter()
            .zip(column(&table, 2))
            .map(|(ours, glibc)| ours.over(glibc))
            .collect();
        let worst =
            ratios.windows(64).map(|it| median(it.iter().copied())).fold(f64::MAX, f64::min);
        println!(
            "  {size:6} B: {worst:.2}x glibc in the worst 64 distances, {:.2}x in all",
            median(ratios)
        );
    }
}

fn pipe(bench: &Bench) {
    let pair = |_| {
        (
            bench.measure("0,1", &["--suite", "pipe", "--cpu", "0"]).0,
            column(&timed(&mut Command::new(bench.work.join("pipe_loop"))).0, 0),
        )
    };
    let pairs: Vec<_> = (0..PIPE_PAIRS).map(pair).collect();
    for (index, step) in
        ["write_read", "vmsplice", "splice", "huge_pages", "busy_poll"].into_iter().enumerate()
    {
        let ratio = |(report, plain): &(Report, Vec<Rate>)| {
            let point = report.points.iter().rfind(|it| it.routine.as_str() == step)?;
            Some(median(point.mb_per_s.iter().map(|rate| rate.over(plain[index]))))
        };
        match pairs.iter().map(ratio).collect::<Option<Vec<_>>>() {
            Some(ratios) => println!("  {step:10} {:.2}x the C loop", median(ratios)),
            None => println!("  {step:10} was skipped"),
        }
    }
}

/// Every distinct outcome is printed: which one is right depends on the CPU.
fn noise(bench: &Bench) {
    let mut spinner = bench.pinned("0", "timeout");
    spinner.args(["900", "sh", "-c", "while :; do :; done"]);
    let mut neighbours = vec![("idle", None), ("spinner", Some(spinner))];
    neighbours.extend(bench.yardstick("rival").map(|rival| {
        let mut command = bench.pinned("0", rival);
        command.arg("900");
        ("rival", Some(command))
    }));
    for (name, neighbour) in neighbours {
        let neighbour = neighbour.map(|mut it| it.spawn().unwrap());
        let mut outcomes = BTreeMap::<_, usize>::new();
        for _ in 0..RUNS {
            let verdicts = Summary::of(&bench.measure("0", &[]).0).verdicts;
            let outcome = Question::ALL.map(|question| {
                let it = verdicts.to(question);
                let ranges = it
                    .windows
                    .iter()
                    .flatten()
                    .map(|it| format!(" {it}"))
                    .chain(it.sizes.iter().flatten().map(|it| format!(" {it}")));
                format!("{} {}{}", question.key(), it.status, ranges.collect::<String>())
            });
            *outcomes.entry(outcome.join(", ")).or_default() += 1;
        }
        outcomes
            .iter()
            .for_each(|(outcome, count)| println!("  {name:8} {count:2} of {RUNS}: {outcome}"));
        if let Some(mut neighbour) = neighbour {
            // TERM, which `timeout` passes on to its child.
            timed(Command::new("sh").args(["-c", &format!("kill {}", neighbour.id())]));
            neighbour.wait().unwrap();
        }
    }
}
