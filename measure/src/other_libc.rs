//! Measures a glibc other than the system's: this program runs again under that build's loader.
//! Only the measuring does, so that saving and uploading use the system's own library.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use offsetbench_report::Report;
use serde::{Deserialize, Serialize};

use super::host;
use super::interface::{BadOption, Measured, Options, Progress};
use super::json_lines::{receive, send};

const LOADER: &str = "ld-linux-x86-64.so.2";
const LIBRARY: &str = "libc.so.6";
/// Where packages put their root folder, and where they put libraries beneath that.
const ROOTS: [&str; 2] = ["", "x86_64-conda-linux-gnu/sysroot"];
const LIBRARY_FOLDERS: [&str; 7] = [
    "",
    "lib64",
    "usr/lib64",
    "lib/x86_64-linux-gnu",
    "usr/lib/x86_64-linux-gnu",
    "lib",
    "usr/lib",
];
/// Where a build tree keeps the libraries beside libc.
const BUILD_TREE_FOLDERS: [&str; 5] = ["elf", "math", "dlfcn", "nptl", "rt"];

#[derive(Serialize, Deserialize)]
enum ChildMessage {
    SuiteBegins { suite: String, cpu: usize },
    Step { done: f64, doing: String },
    Refused { why: String },
    Finished { report: String, unlike_cores: Option<String> },
}

/// The folder that holds a build's libc, and its loader.
struct LibcFolder {
    folder: PathBuf,
    loader: PathBuf,
}

impl LibcFolder {
    fn find(top: &Path) -> Result<Self, String> {
        let top = fs::canonicalize(top).map_err(|error| error.to_string())?;
        let folders =
            ROOTS.iter().flat_map(|root| LIBRARY_FOLDERS.map(|lib| top.join(root).join(lib)));
        let build = folders.filter(|folder| folder.join(LIBRARY).is_file()).find_map(|folder| {
            let loaders = [folder.join(LOADER), folder.join("elf").join(LOADER)];
            Some(Self { loader: loaders.into_iter().find(|loader| loader.is_file())?, folder })
        });
        build.ok_or_else(|| {
            format!(
                "found no {LIBRARY} with its {LOADER}; name an unpacked package or a build tree"
            )
        })
    }

    fn library_path(&self) -> Result<OsString> {
        let beside = BUILD_TREE_FOLDERS.map(|name| self.folder.join(name));
        env::join_paths([&self.folder].into_iter().chain(&beside))
            .context("a loader cannot search a folder with a colon in its name")
    }
}

pub(super) fn measure_in_child(
    folder: &Path,
    options: &Options,
    listener: &dyn Fn(Progress<'_>),
) -> Result<Measured> {
    let flag = format!("--libc {}", folder.display());
    ensure!(host::libc_version().is_some(), "{flag}: this static build cannot load another libc");
    let build = LibcFolder::find(folder).map_err(|why| BadOption(format!("{flag}: {why}")))?;
    run_child(&build, options, listener).context(flag)
}

fn run_child(
    build: &LibcFolder,
    options: &Options,
    listener: &dyn Fn(Progress<'_>),
) -> Result<Measured> {
    let request = Options { libc: Some(build.folder.clone()), ..options.clone() };
    let mut command = Command::new(&build.loader);
    command.arg("--library-path").arg(build.library_path()?).arg(host::this_program_file()?);
    command.arg("internal-measure").arg(serde_json::to_string(&request)?);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context("cannot start its loader")?;

    let mut messages = BufReader::new(child.stdout.take().expect("it is piped"));
    let mut measured = None;
    while let Some(message) = receive(&mut messages)? {
        match message {
            ChildMessage::SuiteBegins { suite, cpu } => {
                listener(Progress::SuiteBegins { suite: &suite, cpu })
            }
            ChildMessage::Step { done, doing } => listener(Progress::Step { done, doing: &doing }),
            ChildMessage::Refused { why } => bail!(BadOption(why)),
            ChildMessage::Finished { report, unlike_cores } => {
                measured =
                    Some(Measured { report: Report::from_json(report.as_bytes())?, unlike_cores });
            }
        }
    }
    let output = child.wait_with_output()?;
    measured.with_context(|| {
        let complaint = String::from_utf8_lossy(&output.stderr);
        match complaint.lines().next() {
            Some(line) if line.contains("version `GLIBC_") => {
                "this client was built for a newer glibc; the one that a site offers for download \
                 runs on 2.17 and later"
                    .to_owned()
            }
            Some(line) => line.trim_start_matches("offsetbench: ").to_owned(),
            None => format!("the client did not run under that loader ({})", output.status),
        }
    })
}

/// Runs `measure` with the options in `request`, and reports to the parent.
pub(super) fn answer_parent(
    request: &str,
    answers: impl Write,
    measure: impl FnOnce(&Options, &dyn Fn(Progress<'_>)) -> Result<Measured>,
) -> Result<()> {
    let options: Options = serde_json::from_str(request)?;
    let wanted =
        options.libc.as_ref().and_then(|folder| fs::canonicalize(folder.join(LIBRARY)).ok());
    ensure!(host::file_of(c"memcpy") == wanted, "its loader took a libc from somewhere else");

    let answers = RefCell::new(answers);
    let tell = |message: ChildMessage| send(&mut *answers.borrow_mut(), &message);
    let outcome = measure(&options, &|progress| {
        let message = match progress {
            Progress::SuiteBegins { suite, cpu } => {
                ChildMessage::SuiteBegins { suite: suite.into(), cpu }
            }
            Progress::Step { done, doing } => ChildMessage::Step { done, doing: doing.into() },
        };
        // If the parent has gone, the last message fails too.
        tell(message).ok();
    });
    let last = match outcome {
        Ok(Measured { mut report, unlike_cores }) => {
            host::mark_libc_foreign(&mut report.system);
            ChildMessage::Finished { report: String::from_utf8(report.to_json())?, unlike_cores }
        }
        Err(error) => ChildMessage::Refused { why: error.downcast::<BadOption>()?.0 },
    };
    Ok(tell(last)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_is_found_in_a_package_and_in_a_build_tree() {
        for (library_folder, loader_folder) in [
            ("usr/lib/x86_64-linux-gnu", "usr/lib/x86_64-linux-gnu"),
            ("x86_64-conda-linux-gnu/sysroot/lib64", "x86_64-conda-linux-gnu/sysroot/lib64"),
            ("", "elf"),
        ] {
            let top = tempfile::tempdir().unwrap();
            let top = fs::canonicalize(top.path()).unwrap();
            // A 32-bit library beside it has no such loader.
            for (folder, file) in
                [("lib", LIBRARY), (library_folder, LIBRARY), (loader_folder, LOADER)]
            {
                assert!(LibcFolder::find(&top).is_err());
                fs::create_dir_all(top.join(folder)).unwrap();
                fs::write(top.join(folder).join(file), "").unwrap();
            }
            let build = LibcFolder::find(&top).unwrap();
            assert_eq!(build.folder, top.join(library_folder));
            assert_eq!(build.loader, top.join(loader_folder).join(LOADER));
        }
    }
}
