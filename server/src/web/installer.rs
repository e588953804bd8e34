//! `/install.sh` and the two client builds that it installs.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use anyhow::{Context, Result};
use askama::Template;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use sha2::{Digest, Sha256};

use super::error::Problem;
use super::rendered::{Lifetime, Rendered, TEXT};
use super::{App, PublicUrl, Shared};

/// Each build's name, and the files that may be it. The first that runs gets installed.
const BUILDS: [(&str, &[&str]); 2] = [
    ("offsetbench-x86_64-linux-gnu", &["offsetbench-x86_64-linux-gnu", "offsetbench"]),
    ("offsetbench-x86_64-linux-static", &["offsetbench-x86_64-linux-static"]),
];

pub(super) struct Installer {
    folder: PathBuf,
    is_secure: bool,
    /// In memory, so that a checksum and a download are always of the same bytes.
    loaded: Mutex<[Option<Arc<Build>>; BUILDS.len()]>,
}

struct Build {
    name: &'static str,
    stamp: (PathBuf, u64, Option<SystemTime>),
    sha256: String,
    download: Rendered,
}

/// Every value in it is a constant, hex, or a [`PublicUrl`], so none needs escaping.
#[derive(Template)]
#[template(path = "install.sh", escape = "none")]
struct Script<'a> {
    server: &'a PublicUrl,
    builds: String,
    obstacle: &'static str,
}

impl Installer {
    pub(super) fn new(folder: Option<PathBuf>, url: &PublicUrl, allow_http: bool) -> Result<Self> {
        let beside_server = || Some(std::env::current_exe().ok()?.parent()?.into());
        let folder = folder
            .or_else(beside_server)
            .context("cannot find this executable; pass --client-dir")?;
        Ok(Self {
            folder,
            is_secure: url.is_https() || url.is_loopback() || allow_http,
            loaded: Mutex::default(),
        })
    }

    /// Why nothing can be installed from here, if so.
    pub(super) fn obstacle(&self) -> Option<&'static str> {
        if !self.is_secure {
            return Some(
                "This server would send the client over plain HTTP, which its operator has not allowed.",
            );
        }
        let has_build = BUILDS.iter().any(|(_, files)| self.stamp(files).is_some());
        (!has_build).then_some("This server has no client builds to install.")
    }

    fn stamp(&self, files: &[&str]) -> Option<(PathBuf, u64, Option<SystemTime>)> {
        files.iter().map(|file| self.folder.join(file)).find_map(|path| {
            let metadata = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
            Some((path, metadata.len(), metadata.modified().ok()))
        })
    }

    /// Read again when the operator has replaced a file.
    fn builds(&self) -> Vec<Arc<Build>> {
        let mut loaded = self.loaded.lock().expect("no holder panics");
        for (slot, (name, files)) in loaded.iter_mut().zip(BUILDS) {
            *slot = self.stamp(files).and_then(|stamp| {
                slot.take().filter(|build| build.stamp == stamp).or_else(|| {
                    let bytes = fs::read(&stamp.0).ok()?;
                    let sha256 = hex::encode(Sha256::digest(&bytes));
                    Some(Arc::new(Build {
                        name,
                        stamp,
                        sha256,
                        download: Rendered::new("application/octet-stream", bytes),
                    }))
                })
            });
        }
        loaded.iter().flatten().cloned().collect()
    }
}

async fn builds(app: &Arc<App>) -> Vec<Arc<Build>> {
    let shared = app.clone();
    app.compute(move || shared.installer.builds()).await
}

/// Even with nothing to install it is a script, because `curl -f` would hide an error's words.
pub(super) async fn script(State(app): Shared, headers: HeaderMap) -> Response {
    let builds: Vec<_> =
        builds(&app).await.iter().map(|it| format!("{}:{}", it.name, it.sha256)).collect();
    let obstacle = app.installer.obstacle().unwrap_or_default();
    let script = Script { server: &app.public_url, builds: builds.join("\n"), obstacle };
    Rendered::new(TEXT, script.to_string() + "\n").respond(&headers, Lifetime::Checked)
}

pub(super) async fn download(
    State(app): Shared,
    Path(file): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let build = builds(&app).await.into_iter().find(|build| build.name == file);
    let build =
        build.ok_or_else(|| Problem::not_found("this server has no client build of that name"))?;
    Ok(build.download.respond(&headers, Lifetime::Checked))
}
