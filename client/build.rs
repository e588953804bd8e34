//! Records the commit that the client is built from, for `--version`. A server finds the same
//! words in the binary, and shows the commit beside the download. Also packs the licence notices.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Command;

use flate2::Compression;
use flate2::write::GzEncoder;

/// What the client is built from, relative to this folder.
const SOURCES: [&str; 8] = [
    "src",
    "Cargo.toml",
    "../check/src",
    "../measure/src",
    "../report/src",
    "../report/data",
    "../Cargo.toml",
    "../Cargo.lock",
];

fn main() {
    pack_notices().expect("the notices can be packed");
    let version = env!("CARGO_PKG_VERSION");
    match commit() {
        Some(commit) => println!("cargo::rustc-env=FULL_VERSION={version} (commit {commit})"),
        None => println!("cargo::rustc-env=FULL_VERSION={version}"),
    }
}

/// Plain, they would be a thirtieth of the download.
fn pack_notices() -> io::Result<()> {
    println!("cargo::rerun-if-changed=NOTICES.txt");
    let folder = std::env::var_os("OUT_DIR").expect("cargo sets this");
    let packed = File::create(Path::new(&folder).join("NOTICES.txt.gz"))?;
    let mut packed = GzEncoder::new(packed, Compression::best());
    io::copy(&mut File::open("NOTICES.txt")?, &mut packed)?;
    packed.finish().map(drop)
}

fn commit() -> Option<String> {
    // An unpacked crate may lie inside somebody else's repository.
    git(&["ls-files", "--error-unmatch", "build.rs", "../report/Cargo.toml"])?;

    // Git appends to this log whenever HEAD moves.
    let head_log = git(&["rev-parse", "--git-path", "logs/HEAD"])?;
    for path in SOURCES.into_iter().chain([head_log.as_str()]) {
        println!("cargo::rerun-if-changed={path}");
    }
    let hash = git(&["rev-parse", "HEAD"])?;
    let changes = git(&[&["status", "--porcelain", "--"], &SOURCES[..]].concat())?;
    Some(if changes.is_empty() { hash } else { format!("{hash}, modified") })
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").arg("--no-optional-locks").args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
