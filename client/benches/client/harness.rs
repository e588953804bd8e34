//! Runs the client and the yardsticks, pinned.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use offsetbench_report::statistics::median_of;
use offsetbench_report::{Rate, Report};

/// How often a short comparison is repeated.
pub(crate) const PAIRS: usize = 5;
pub(crate) const NEIGHBOUR_SECONDS: &str = "3600";
/// Makes glibc copy with its non-temporal loop from about 20 KB on.
pub(crate) const FORCED_NON_TEMPORAL: &str =
    "glibc.cpu.x86_non_temporal_threshold=20000:glibc.cpu.x86_rep_movsb_threshold=1000000000";

pub(crate) struct Bench {
    pub(crate) client: PathBuf,
    /// The yardsticks, and scratch files.
    pub(crate) work: PathBuf,
}

pub(crate) struct Run {
    pub(crate) report: Report,
    pub(crate) seconds: f64,
    /// The most that one process held.
    pub(crate) resident_mib: f64,
}

pub(crate) struct Printed {
    pub(crate) text: String,
    pub(crate) seconds: f64,
}

impl Bench {
    pub(crate) fn pinned(&self, cpus: &str, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("taskset");
        command.args(["-c", cpus]).arg(program);
        command.env("XDG_STATE_HOME", &self.work).stderr(Stdio::null());
        command
    }

    pub(crate) fn yardstick(&self, name: &str) -> Option<PathBuf> {
        let found = Some(self.work.join(name)).filter(|program| program.exists());
        if found.is_none() {
            println!("  skipped: no {name}.c in the folder REFERENCE");
        }
        found
    }

    /// Starts the worst neighbour that we know, on the measured CPU.
    pub(crate) fn rival(&self) -> Option<Neighbour> {
        let rival = self.yardstick("rival")?;
        Some(Neighbour(self.pinned("0", rival).arg(NEIGHBOUR_SECONDS).spawn().unwrap()))
    }

    pub(crate) fn measure(&self, cpus: &str, arguments: &[&str]) -> Run {
        let (file, memory) = (self.work.join("report.json"), self.work.join("memory"));
        let mut command = self.pinned(cpus, "time");
        command.args(["-f", "%M", "-o"]).arg(&memory).arg(&self.client).args(arguments);
        let seconds = timed(command.args(["--no-upload", "--output"]).arg(&file)).seconds;
        let kib: f64 = fs::read_to_string(memory).unwrap().trim().parse().unwrap();
        Run { report: read_report(&file), seconds, resident_mib: kib / 1024.0 }
    }

    /// Prints the distance, then a column for each routine.
    pub(crate) fn sweep(&self, size: usize, routines: &[&str]) -> Command {
        let mut command = self.pinned("0", &self.client);
        command.args(["internal-sweep", &size.to_string()]).args(routines);
        command
    }
}

/// A program on the measured CPU, for as long as this lives.
pub(crate) struct Neighbour(pub(crate) Child);

impl Drop for Neighbour {
    fn drop(&mut self) {
        // TERM, which `timeout` passes on to its child.
        timed(Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]));
        self.0.wait().unwrap();
    }
}

impl Printed {
    pub(crate) fn column(&self, index: usize) -> Vec<Rate> {
        let rate = |line: &str| Rate(line.split('\t').nth(index).unwrap().parse().unwrap());
        self.text.lines().map(rate).collect()
    }
}

pub(crate) fn timed(command: &mut Command) -> Printed {
    let began = Instant::now();
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?} failed");
    let seconds = began.elapsed().as_secs_f64();
    Printed { text: String::from_utf8(output.stdout).unwrap(), seconds }
}

pub(crate) fn read_report(file: &Path) -> Report {
    Report::from_json(&fs::read(file).unwrap()).unwrap()
}

/// Not a number when there are no values.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    median_of(values).unwrap_or(f64::NAN)
}
