mod builder;
mod causes;
mod cpus;
mod cures;
mod glibc_builds;
mod glibc_defaults;
mod large_copies;
mod masking;
mod odd_reports;
mod reading;
mod shoulders;
mod sweeps;
mod tables;
mod thresholds;
mod trials;
mod verdicts;
mod wording;

/// One of the reports that a Zen 3 guest really gave.
fn real_report(name: &str) -> offsetbench_report::Report {
    fixture(&format!("reports/{name}"))
}

fn fixture(name: &str) -> offsetbench_report::Report {
    let path = format!("{}/tests/fixtures/{name}.json", env!("CARGO_MANIFEST_DIR"));
    offsetbench_report::Report::from_json(&std::fs::read(path).unwrap()).unwrap()
}

/// Other people's dumps, which cannot ship with the project.
fn shared(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/cpus").join(name)
}
