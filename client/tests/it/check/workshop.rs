use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::harness::{Home, Ran};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
const FLAGS: &str = "-O2 -fomit-frame-pointer -pthread";
/// The shell functions that the tests use.
const PRELUDE: &str = r#"
check_in() { "$CLIENT" check --output found.json --window "$@"; }
check() { check_in 1..31 "$@"; }
check_all_distances() { check_in 0..4095 "$@"; }
eventually() { for _ in {1..600}; do eval "$1" && return; sleep 0.05; done; echo "never: $1"; exit 9; }
state() { awk '/^State:/ { print $2 }' "/proc/$1/status"; }
ready() { eventually "grep -qs ready $1"; pid=$(grep -ao 'ready [0-9]*' "$1" | cut -d' ' -f2); }
"#;

/// Lets `as_user` run a command as an ordinary user, and `./client` be run by one. In this shell's own
/// view of the files, that user may use sudo, which is set up as on Debian.
const FOR_A_USER: &str = r#"
cp "$CLIENT" client; chmod 777 .
printf 'Defaults use_pty,!fqdn,secure_path=/usr/bin\nnobody ALL=(ALL) NOPASSWD: ALL\n' >sudoers; chmod 440 sudoers
mount --bind sudoers /etc/sudoers
as_user() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
"#;

/// The folder of the test programs, which are compiled once for all tests.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("programs");
    fs::create_dir_all(&folder).unwrap();
    for name in ["bystander", "copier", "shapes"] {
        let mut cc = Command::new("cc");
        cc.args(FLAGS.split(' ')).args(["-g", &format!("{name}.c"), "-o"]).arg(folder.join(name));
        cc.arg(format!("-fdebug-prefix-map={PROGRAMS}="))
            .current_dir(PROGRAMS)
            .env("PWD", PROGRAMS);
        assert!(cc.status().unwrap().success());
    }
    folder
});

/// A home with the test programs and their sources, where `check` samples with the window 1..31.
pub(super) struct Workshop {
    home: Home,
}

pub(super) struct Checked {
    pub(super) ran: Ran,
    pub(super) found: Value,
}

impl Workshop {
    pub(super) fn new() -> Self {
        assert!(rustix::process::geteuid().is_root(), "the tests of `check` need root");
        let workshop = Self { home: Home::new() };
        workshop.run(&format!("cp '{PROGRAMS}'/* '{}'/* .", BUILT.display())).ends(0, "");
        workshop
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.home.path(name)
    }

    /// Runs a compiler, optimising and without frame pointers.
    pub(super) fn build(&self, line: &str) {
        self.run(&format!("{line} {FLAGS}")).ends(0, "");
    }

    pub(super) fn run(&self, line: &str) -> Ran {
        self.home.run(&format!("{PRELUDE}{line}"))
    }

    /// Runs a line that may call `as_user`.
    pub(super) fn run_with_a_user(&self, line: &str) -> Ran {
        fs::write(self.path("script"), format!("{PRELUDE}{FOR_A_USER}{line}")).unwrap();
        self.home.run("unshare --mount bash script")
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
