//! Real samples of the programs in `client/tests/programs`, kept in `recordings/` for tests to
//! replay on any machine. They were taken on a Zen 3 guest. To take them anew, run as root:
//!
//! ```sh
//! RECORD=1 scripts/test --ignored recordings
//! ```

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use serde::{Deserialize, Serialize};

use super::events::{Events, Target};
use super::processes::activity;
use super::record::PerfRecord;
use crate::sample::{Activity, Sampler};
use crate::stack::{Caller, CodeMap, Frame, StackTop, Unwinder};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/recordings");
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../client/tests/programs");
const SAMPLES: usize = 100;
/// A recording's name, the compiler, and the command.
const PROGRAMS: [(&str, &str, &str); 8] = [
    ("memcpy", "cc", "./copier memcpy 8 100 5 4096"),
    ("inlined", "cc", "./copier movsb 16 100 5 65536"),
    ("varying", "cc", "./shapes varying 5"),
    (
        "large",
        "cc",
        "env GLIBC_TUNABLES=glibc.cpu.x86_non_temporal_threshold=200000 ./copier memcpy 64 100 5 1048576",
    ),
    ("read", "cc", "./copier pread 8 100 5 262144"),
    ("write", "cc", "./copier pwrite 8 100 5 262144"),
    ("musl", "musl-gcc -static", "./copier memcpy 8 100 5"),
    ("idle", "cc", "./copier movsb 8 0 5"),
];

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Recording {
    /// What each sample saw, and which of the stacks it had.
    pub(crate) samples: Vec<(Activity, usize)>,
    pub(crate) stacks: Vec<Vec<Frame>>,
}

impl Recording {
    pub(crate) fn named(name: &str) -> Self {
        serde_json::from_slice(&fs::read(format!("{FOLDER}/{name}.json")).unwrap()).unwrap()
    }

    fn of_process(pid: i32) -> Self {
        let target = Target::Processes { roots: vec![pid], check: 0 };
        let mut events = Events::open(&target, Sampler::Perf).unwrap();
        let (mut code, mut unwinder) = (CodeMap::new(pid, false), Unwinder::default());
        let (mut samples, mut callers) = (Vec::new(), Vec::<Caller>::new());
        for record in (0..500).flat_map(|_| {
            thread::sleep(Duration::from_millis(10));
            events.take_records()
        }) {
            let PerfRecord::Tick(tick) = record else { continue };
            let Some(program) = tick.program.filter(|_| tick.pid == pid) else { continue };
            let (activity, address) = activity(&tick, &mut code, &mut unwinder);
            let top = StackTop { address, rsp: program.rsp, rbp: program.rbp, bytes: tick.stack };
            let caller = match activity {
                Activity::Copying(_) => unwinder.caller(tick.tid, &top, &mut code),
                _ => Caller::default(),
            };
            let known = callers.iter().position(|known| *known == caller);
            samples.push((activity, known.unwrap_or(callers.len())));
            callers.extend(known.is_none().then_some(caller));
            if samples.len() == SAMPLES {
                break;
            }
        }
        let names = unwinder.into_names(callers.iter());
        let frames =
            |caller: &Caller| caller.stack.iter().flat_map(|at| names.frames[at].clone()).collect();
        Self { samples, stacks: callers.iter().map(frames).collect() }
    }
}

#[test]
#[ignore = "needs root"]
fn each_program_can_be_recorded_again() {
    let folder = tempfile::tempdir().unwrap();
    for (name, compiler, command) in PROGRAMS {
        let source = if command.contains("shapes") { "shapes" } else { "copier" };
        let build = format!(
            "{compiler} -O2 -g -pthread -fdebug-prefix-map=$PWD=/src {source}.c -o \"$0/{source}\""
        );
        assert!(
            Command::new("sh")
                .args(["-c", &build])
                .arg(folder.path())
                .current_dir(SOURCES)
                .status()
                .unwrap()
                .success()
        );
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec {command}")]).current_dir(folder.path());
        let mut program = shell.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(Duration::from_millis(300));
        let recording = Recording::of_process(program.id() as i32);
        program.kill().and_then(|()| program.wait()).unwrap();
        assert_eq!(recording.samples.len(), SAMPLES, "{name}");
        if std::env::var_os("RECORD").is_some() {
            fs::write(
                format!("{FOLDER}/{name}.json"),
                serde_json::to_string(&recording).unwrap() + "\n",
            )
            .unwrap();
        }
    }
}
