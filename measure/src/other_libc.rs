//! Measures a glibc other than the system's: this program runs again under that build's loader.
//! Only the measuring does, so that saving and uploading use the system's own library.

use std::cell::RefCell;
use std::io::{BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use offsetbench_report::trial::Function;
use offsetbench_report::{Size, SizeRange};
use serde::{Deserialize, Serialize};

use super::bench::{Code, Launch};
use super::glibc_folder::GlibcFolder;
use super::host;
use super::interface::{BadOption, Measured, Options, Progress};
use super::json_lines::{receive, send};
use super::trial::{PATIENCE, verify_bytes};

#[derive(Serialize, Deserialize)]
enum ChildMessage<'a> {
    Progress(Progress<'a>),
    Refused(String),
    Finished(Box<Measured>),
}

pub(super) fn measure_in_child(
    folder: &Path,
    options: &Options,
    listener: &dyn Fn(Progress<'_>),
) -> Result<Measured> {
    let flag = format!("--libc {}", folder.display());
    ensure!(host::libc_version().is_some(), "{flag}: this static build cannot load another libc");
    let build = GlibcFolder::find(folder).map_err(|why| BadOption(format!("{flag}: {why}")))?;
    listener(Progress::Step { done: 0.0, doing: "checking the bytes of this build".into() });
    verify(&build, options).and_then(|()| run_child(&build, options, listener)).context(flag)
}

/// This also shows that the client runs under the build's loader, and gets its libc from there.
fn verify(build: &GlibcFolder, options: &Options) -> Result<()> {
    let launch = Launch {
        name: "this build".to_owned(),
        code: Code::Build(build.clone()),
        environment: Vec::new(),
        patience: Some(PATIENCE),
    };
    let timed = SizeRange::new(Size(0), if options.quick { Size::mib(1) } else { Size::NEVER });
    Function::ALL.into_iter().try_for_each(|function| verify_bytes(&launch, function, timed))
}

fn run_child(
    build: &GlibcFolder,
    options: &Options,
    listener: &dyn Fn(Progress<'_>),
) -> Result<Measured> {
    let mut command = build.this_program()?;
    command
        .arg("internal-measure")
        .arg(serde_json::to_string(&Options { libc: None, ..options.clone() })?);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context("cannot start its loader")?;

    let mut messages = BufReader::new(child.stdout.take().expect("it is piped"));
    let mut measured = None;
    while let Some(message) = receive(&mut messages)? {
        match message {
            ChildMessage::Progress(progress) => listener(progress),
            ChildMessage::Refused(why) => bail!(BadOption(why)),
            ChildMessage::Finished(result) => measured = Some(*result),
        }
    }
    let output = child.wait_with_output()?;
    measured.with_context(|| {
        let complaint = String::from_utf8_lossy(&output.stderr);
        match complaint.lines().next() {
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
    let answers = RefCell::new(answers);
    let tell = |message: ChildMessage<'_>| send(&mut *answers.borrow_mut(), &message);
    let outcome = measure(&options, &|progress| {
        // If the parent has gone, the last message fails too.
        tell(ChildMessage::Progress(progress)).ok();
    });
    let last = match outcome {
        Ok(mut measured) => {
            host::mark_libc_foreign(&mut measured.report.system);
            ChildMessage::Finished(Box::new(measured))
        }
        Err(error) => ChildMessage::Refused(error.downcast::<BadOption>()?.0),
    };
    Ok(tell(last)?)
}
