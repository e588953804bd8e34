//! Runs the client as one of several volunteers, each with a home of their own.

use std::fs;
use std::process::Command;

use crate::builder::{Run, VERMEER_B0};
use crate::harness::{Ran, Site, client, run};

/// Stands in every private name, so that a leak of one can be found.
pub(super) const MARKER: &str = "zq7marker";

pub(super) fn volunteer(site: &Site, home: &str, arguments: &[&str]) -> Ran {
    let home = site.folder.path().join(format!("{MARKER}-{home}"));
    fs::create_dir_all(&home).unwrap();
    let mut command = Command::new(client());
    command
        .args(arguments)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .current_dir(site.folder.path())
        .envs([("HOME", &home), ("TMPDIR", &home)]);
    command.envs(["USER", "LOGNAME", "HOSTNAME", "container"].map(|name| (name, MARKER)));
    run(command
        .env("GLIBC_TUNABLES", format!("glibc.{MARKER}=1"))
        .env("OFFSETBENCH_SERVER", &site.url))
}

/// Publishes a new run from `home`, and gives its id.
pub(super) fn publish(site: &Site, home: &str, server: &str) -> String {
    let run = Run::affected(VERMEER_B0);
    fs::write(site.folder.path().join("run.json"), run.bytes()).unwrap();
    volunteer(site, home, &["upload", "run.json", "--yes", "--server", server])
        .ends(true, "Published at");
    run.id().to_owned()
}
