//! The model of glibc, and the cures, against the instructions that real builds execute.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use offsetbench_report::analysis::Tunable;
use offsetbench_report::glibc::{Hardware, Release, Strategy};
use offsetbench_report::{CpuFacts, CpuidLeaf, LibcFacts, Size, ThresholdKind};
use serde_json::json;

static TRACER: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ways");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/ways.c");
    let mut cc = Command::new("cc");
    cc.args(["-Wall", "-Wextra", "-Werror", "-nostartfiles", "-Wl,-e,trace_each", source, "-o"])
        .arg(&program);
    assert!(cc.status().unwrap().success());
    program
});

/// The folder that holds a build's loader and its libc.
struct RealBuild(PathBuf);

impl RealBuild {
    fn of_the_system() -> Self {
        Self(Path::new("/lib64/ld-linux-x86-64.so.2").canonicalize().unwrap().with_file_name(""))
    }

    fn loader(&self, tunables: &str) -> Command {
        let mut loader = Command::new(self.0.join("ld-linux-x86-64.so.2"));
        loader.env("GLIBC_TUNABLES", tunables).arg("--library-path").arg(&self.0);
        loader
    }

    fn release(&self) -> Release {
        let banner = output(self.loader("").arg(self.0.join("libc.so.6")));
        let (_, version) = banner.split_once("release version ").unwrap();
        Release::parse(&version[..4]).unwrap()
    }

    /// `None` where the loader does not say from which size it uses non-temporal stores.
    fn printed(&self, tunables: &str) -> Option<Strategy> {
        let listing = output(self.loader(tunables).arg("--list-diagnostics"));
        let mut facts = json!({"kind": "glibc", "version": self.release().to_string()});
        for name in ThresholdKind::ALL.map(ThresholdKind::glibc_name) {
            let prefix = format!("x86.cpu_features.{name}=0x");
            let hex = listing.lines().find_map(|line| line.strip_prefix(&prefix));
            facts[name] = hex.map(|hex| u64::from_str_radix(hex, 16).unwrap()).into();
        }
        let facts: LibcFacts = serde_json::from_value(facts).unwrap();
        let printed = Strategy::printed(&facts, is_x86_feature_detected!("ermsb"));
        printed.threshold(ThresholdKind::NonTemporal)?;
        // The RHEL 8 family prints 0 for this one, and uses its release's default.
        let kind = ThresholdKind::RepMovsb;
        let default = || self.release().defaults(&this_cpu())?.threshold(kind);
        Some(printed.with(kind, printed.threshold(kind).or_else(default)?))
    }

    /// For each size, the ways of `memcpy` and of `memset`.
    fn ways(&self, tunables: &str, sizes: &[u64]) -> Vec<String> {
        let sizes: String = sizes.iter().map(|size| format!("{size} ")).collect();
        let mut loader = self.loader(tunables);
        loader.env("SIZES", sizes).arg(&*TRACER);
        output(&mut loader).lines().map(String::from).collect()
    }

    fn follows_the_model(&self) {
        let low_non_temporal = "glibc.cpu.x86_non_temporal_threshold=100000";
        for tunables in [
            "",
            low_non_temporal,
            "glibc.cpu.x86_non_temporal_threshold=100000000",
            "glibc.cpu.x86_rep_movsb_threshold=5000:glibc.cpu.x86_rep_stosb_threshold=6000",
            &format!("{low_non_temporal}:glibc.cpu.x86_rep_movsb_threshold=200000"),
            "glibc.cpu.x86_memset_non_temporal_threshold=50000",
            "glibc.cpu.x86_memset_non_temporal_threshold=50000:glibc.cpu.x86_rep_stosb_threshold=70000",
            "glibc.cpu.hwcaps=-ERMS",
        ] {
            let Some(mut strategy) = self.printed(tunables) else { continue };
            if tunables.ends_with("-ERMS") {
                strategy = strategy.without_erms();
            }
            let thresholds =
                ThresholdKind::ALL.into_iter().filter_map(|kind| strategy.threshold(kind));
            let reachable = thresholds.filter(|size| !size.is_never());
            // The older loop is chosen by what is left of a copy once it is aligned.
            let is_blurred = |at| {
                !self.release().interleaves_pages()
                    && strategy.threshold(ThresholdKind::NonTemporal) == Some(Size(at))
            };
            let step_past = |at| if is_blurred(at) { 65 } else { 1 };
            let sizes: Vec<_> =
                reachable.flat_map(|Size(at)| [at - 1, at, at + step_past(at)]).collect();
            let modelled = sizes.iter().map(|&size| {
                format!("{:?} {:?}", strategy.memcpy(Size(size)), strategy.memset(Size(size)))
            });
            let context = format!("{} under {tunables:?} at {sizes:?}", self.0.display());
            assert_eq!(self.ways(tunables, &sizes), Vec::from_iter(modelled), "{context}");
        }
    }

    fn obeys_the_cures(&self) {
        let copies = |tunable: Tunable, sizes: &[u64]| {
            let ways = self.ways(tunable.setting(), sizes);
            assert_eq!(ways.len(), sizes.len());
            Vec::from_iter(ways.iter().map(|ways| ways.split_once(' ').unwrap().0.to_owned()))
        };
        let sizes = [2113, 4097, 16385, 300_000, 64 << 20, 1 << 30, u32::MAX.into()];
        let name = self.0.display();
        assert!(!copies(Tunable::ERMS_OFF, &sizes).contains(&"Rep".into()), "{name}");
        if self.printed(Tunable::BOTH_OFF.setting()).is_some() {
            assert!(!copies(Tunable::REP_MOVSB_OFF, &sizes).contains(&"Rep".into()), "{name}");
            assert_eq!(copies(Tunable::BOTH_OFF, &sizes), ["Vector"; 7], "{name}");
        }
    }
}

fn output(command: &mut Command) -> String {
    String::from_utf8_lossy(&command.output().unwrap().stdout).into_owned()
}

fn this_cpu() -> Hardware {
    let read = |leaf, subleaf| {
        let raw_cpuid::CpuIdResult { eax, ebx, ecx, edx } = raw_cpuid::cpuid!(leaf, subleaf);
        CpuidLeaf { leaf, subleaf, eax, ebx, ecx, edx }
    };
    let mut facts = CpuFacts::default();
    for &leaf in CpuFacts::LEAVES {
        facts.cpuid.extend((0..5).map(|subleaf| read(leaf, subleaf)));
    }
    Hardware::of(&facts)
}

#[test]
fn the_systems_glibc_follows_the_model_around_each_threshold_and_obeys_the_cures() {
    let build = RealBuild::of_the_system();
    assert!(build.printed("").is_some(), "this test needs glibc 2.34 or later");
    build.follows_the_model();
    build.obeys_the_cures();
}

#[test]
#[ignore = "needs other builds: GLIBC_FOLDERS lists the folders of their loaders, with colons"]
fn other_builds_do_so_too_and_start_with_the_modelled_defaults() {
    for folder in std::env::split_paths(&std::env::var_os("GLIBC_FOLDERS").unwrap()) {
        let build = RealBuild(folder);
        build.follows_the_model();
        build.obeys_the_cures();
        if let Some(printed) = build.printed("")
            && let Some(defaults) = build.release().defaults(&this_cpu())
        {
            for kind in ThresholdKind::ALL {
                let name = build.0.display();
                assert_eq!(printed.threshold(kind), defaults.threshold(kind), "{name} {kind:?}");
            }
        }
    }
}
