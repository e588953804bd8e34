//! How long `show` takes to read the reports of a fleet.

use std::fs;
use std::path::PathBuf;

use crate::harness::{Bench, timed};

/// The usual size of a large fleet, and ten times that.
pub(crate) fn fleet(bench: &Bench) {
    let folder = bench.work.join("fleet");
    fs::create_dir_all(&folder).unwrap();
    let first = saved_run(bench);
    for hosts in [1_000, 10_000] {
        let names: Vec<_> = (0..hosts).map(|host| format!("{host}.json")).collect();
        for file in names.iter().map(|name| folder.join(name)).filter(|file| !file.exists()) {
            fs::hard_link(&first, file).unwrap();
        }
        for flags in [["--format", "json"].as_slice(), &["--group"]] {
            let memory = bench.work.join("memory");
            let mut command = bench.pinned("0,1", "time");
            command.args(["-f", "%M", "-o"]).arg(&memory).arg(&bench.client);
            let seconds =
                timed(command.arg("show").args(&names).args(flags).current_dir(&folder)).seconds;
            let kib: f64 = fs::read_to_string(memory).unwrap().trim().parse().unwrap();
            println!("  {hosts:6} files {flags:?}: {seconds:.1} s, {:.0} MiB", kib / 1024.0);
        }
    }
}

/// One of the part `idle`'s reports, measured now if the work folder lacks it.
fn saved_run(bench: &Bench) -> PathBuf {
    let file = bench.work.join("idle-0.json");
    if !file.exists() {
        fs::write(&file, bench.measure("0", &[]).report.to_json()).unwrap();
    }
    file
}
