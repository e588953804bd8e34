mod builder;
mod cpus;
mod pastes;
mod reading;
mod sweeps;
mod tables;
mod verdicts;

/// Other people's dumps, which cannot ship with the project.
fn shared(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/cpus").join(name)
}
