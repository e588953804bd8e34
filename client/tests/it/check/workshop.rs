use std::fs;
use std::path::PathBuf;
use std::rc::Rc;

use serde_json::Value;

use crate::harness::{Home, Ran};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
/// The shell functions that the tests use.
const PRELUDE: &str = r#"
check_in() { "$CLIENT" check --output found.json ${SAMPLER:+--sampler $SAMPLER} --window "$@"; }
check() { check_in 1..31 "$@"; }
check_all_distances() { check_in 0..4095 "$@"; }
eventually() { for _ in {1..600}; do eval "$1" && return; sleep 0.05; done; echo "never: $1"; exit 9; }
state() { awk '/^State:/ { print $2 }' "/proc/$1/status"; }
tracer() { awk '/^TracerPid:/ { print $2 }' "/proc/$1/status"; }
ready() { eventually "grep -qs ready $1"; pid=$(grep -ao 'ready [0-9]*' "$1" | cut -d' ' -f2); }
"#;

/// A home with the test programs' sources, where `check` samples with the window 1..31.
pub(super) struct Workshop {
    home: Rc<Home>,
    /// Empty for the default.
    pub(super) sampler: &'static str,
}

pub(super) struct Checked {
    pub(super) ran: Ran,
    pub(super) found: Value,
}

impl Workshop {
    /// Builds each of the programs.
    pub(super) fn with(programs: &[&str]) -> Self {
        let workshop = Self { home: Rc::new(Home::new()), sampler: "" };
        for program in programs {
            workshop.build(&format!("cc -g {program}.c -o {program}"));
        }
        workshop
    }

    /// The same home under ptrace, and under perf. Where Linux forbids perf, that must be said.
    pub(super) fn each_sampler(&self) -> Vec<Self> {
        let mut both = vec![self.under("ptrace"), self.under("perf")];
        let tried = both[1].run("$CLIENT check --sampler perf --window 1..31 true");
        if tried.code != Some(0) {
            tried.ends(1, "use --sampler ptrace");
            both.pop();
        }
        both
    }

    /// The same for `--pid`. Where Yama is on, only root may trace a running process.
    pub(super) fn each_sampler_that_attaches(&self) -> Vec<Self> {
        let mut samplers = self.each_sampler();
        let scope = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
        if !is_root() && !matches!(scope.trim(), "" | "0") {
            let ran = samplers.remove(0).run("sleep 60 & trap 'kill $!' EXIT; check --pid $!");
            ran.ends(1, "kernel.yama.ptrace_scope is");
        }
        samplers
    }

    pub(super) fn under(&self, sampler: &'static str) -> Self {
        Self { home: Rc::clone(&self.home), sampler }
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.home.path(name)
    }

    /// Runs a compiler, optimising and without frame pointers.
    pub(super) fn build(&self, line: &str) {
        let flags = "-O2 -fomit-frame-pointer -pthread";
        self.run(&format!("cp '{PROGRAMS}'/* . && {line} {flags}")).ends(0, "");
    }

    pub(super) fn run(&self, line: &str) -> Ran {
        self.home.run(&format!("SAMPLER={}{PRELUDE}{line}", self.sampler))
    }

    /// Runs a line that calls `check` and succeeds.
    #[track_caller]
    pub(super) fn check(&self, line: &str) -> Checked {
        let ran = self.run(line);
        ran.ends(0, "");
        Checked { ran, found: self.found() }
    }

    #[track_caller]
    pub(super) fn found(&self) -> Value {
        serde_json::from_slice(&fs::read(self.path("found.json")).unwrap()).unwrap()
    }
}

impl Checked {
    pub(super) fn share(&self) -> f64 {
        self.found["in_window"]["share"].as_f64().unwrap()
    }

    /// Of the sites on this path, at this distance.
    pub(super) fn share_at(&self, path: &str, distance: u64) -> f64 {
        let sites = self.found["sites"].as_array().unwrap().iter();
        let there = sites.filter(|site| site["path"] == path && site["distance"] == distance);
        there.map(|site| site["share"].as_f64().unwrap()).sum()
    }

    /// Of the heaviest site.
    pub(super) fn stack(&self) -> &[Value] {
        self.found["sites"][0]["stack"].as_array().unwrap_or_else(|| panic!("{}", self.ran.err))
    }

    pub(super) fn functions(&self) -> Vec<&str> {
        self.stack().iter().filter_map(|frame| frame["function"].as_str()).collect()
    }

    /// Whether the report says this, wherever its lines are broken.
    #[track_caller]
    pub(super) fn says(&self, words: &str) {
        assert!(self.ran.err.replace('\n', " ").contains(words), "{}", self.ran.err);
    }

    /// Most of the time is on this path, at distance 16.
    #[track_caller]
    pub(super) fn is_mostly(&self, path: &str) {
        assert!(self.share_at(path, 16) > 0.5, "{}", self.ran.err);
    }

    /// The slow time is in this kind of call, at distance 16. How much there is depends on the CPU:
    /// on a Zen 5, the copy is only a quarter of a `write`.
    #[track_caller]
    pub(super) fn is_slow_in(&self, call: &str) {
        let there = self.share_at(call, 16);
        assert!(there > 0.05 && there > 0.8 * self.share(), "{}", self.ran.err);
    }
}

/// Makes glibc use `rep movsb` for the copier's size, wherever the CPU has ERMS.
pub(super) const REP_MOVSB_ON: &str = "GLIBC_TUNABLES=glibc.cpu.x86_rep_movsb_threshold=2112";
/// Makes it use its non-temporal loop for a copy of 1 MiB.
pub(super) const NON_TEMPORAL_ON: &str =
    "GLIBC_TUNABLES=glibc.cpu.x86_non_temporal_threshold=200000";

pub(super) fn is_root() -> bool {
    fs::metadata("/proc/self").is_ok_and(|own| std::os::unix::fs::MetadataExt::uid(&own) == 0)
}

/// Starts a line whose `$UNPRIVILEGED` runs the client as an ordinary user, whoever runs the tests.
pub(super) fn unprivileged() -> String {
    let drop_root =
        if is_root() { "setpriv --reuid 65534 --regid 65534 --clear-groups" } else { "" };
    format!(
        "cp \"$CLIENT\" client; chmod 777 .; AS_USER='{drop_root}'; UNPRIVILEGED=\"$AS_USER ./client\";"
    )
}
