//! Finds PostgreSQL's programs, which distributions keep off the `PATH`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, bail};

/// The first with `xid8` and `gen_random_uuid`.
const OLDEST: u32 = 13;

pub(super) struct Installation {
    pub(super) bin: PathBuf,
    major: u32,
}

impl Installation {
    /// The version that made the cluster, or the newest for a new one.
    pub(super) fn find(cluster_version: Option<&str>, data_dir: &Path) -> Result<Self> {
        let mut found: Vec<_> = folders().into_iter().filter_map(Self::at).collect();
        found.sort_by_key(|installation| std::cmp::Reverse(installation.major));
        let newest = found.first().map(|installation| installation.major);
        let fits = |installation: &Self| {
            cluster_version.map_or(installation.major >= OLDEST, |version| {
                version == installation.major.to_string()
            })
        };
        match (found.into_iter().find(fits), cluster_version.zip(newest)) {
            (Some(installation), _) => Ok(installation),
            (None, Some((version, newest))) => bail!(
                "the cluster in {} was made by PostgreSQL {version}, but {newest} is installed. It was left \
                 untouched. Install PostgreSQL {version} again and this server will use it. To move to \
                 {newest}, then `backup`, and `recover` into a new --data-dir, as in docs/operations.md",
                data_dir.display()
            ),
            (None, None) => bail!(
                "PostgreSQL {OLDEST} or later is not installed: `initdb` and `postgres` were not found. \
                 Install it (the package is postgresql or postgresql-server), or pass --database-url"
            ),
        }
    }

    fn at(bin: PathBuf) -> Option<Self> {
        bin.join("initdb").exists().then_some(())?;
        Some(Self { major: major_version(&bin.join("postgres"))?, bin })
    }
}

pub(super) fn major_version(program: &Path) -> Option<u32> {
    let output = Command::new(program).arg("--version").output().ok()?;
    // "postgres (PostgreSQL) 15.18 (Debian ...)"
    let version = str::from_utf8(&output.stdout).ok()?.split(' ').nth(2)?;
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

pub(super) fn folders() -> Vec<PathBuf> {
    let mut folders = Vec::new();
    // Debian; then the PostgreSQL project's RPMs, SUSE and Alpine.
    for (parent, prefix) in [
        ("/usr/lib/postgresql", ""),
        ("/usr", "pgsql-"),
        ("/usr/lib", "postgresql"),
        ("/usr/libexec", "postgresql"),
    ] {
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(prefix) {
                folders.extend([entry.path().join("bin"), entry.path()]);
            }
        }
    }
    folders.extend(
        env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .filter(|folder| folder.is_absolute()),
    );
    folders
}
