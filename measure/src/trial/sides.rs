//! From a word on the command line to a side that can run.

use std::ffi::OsStr;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use offsetbench_report::trial::{FileName, Function, Loop, Side, Tunables};

use super::compile::SourceFile;
use crate::bench::{Code, Copier, Launch};
use crate::glibc_folder::GlibcFolder;
use crate::host::{self, STATIC_BUILD};
use crate::interface::BadOption;

/// A turn takes a fraction of a second at the most, even on a busy machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

/// A side as the report names it, and how to start it here.
pub(super) struct Contender {
    pub(super) side: Side,
    pub(super) launch: Launch,
}

impl Contender {
    pub(super) fn named(argument: &OsStr, function: Function) -> Result<Self> {
        let name = argument.to_string_lossy().into_owned();
        let (side, code) = identify(argument, function).with_context(|| name.clone())?;
        let tunables = match &side {
            Side::Libc { tunables: Some(tunables) } => tunables.to_string(),
            _ => String::new(),
        };
        // Runs are pooled by what the sides are called, so nothing else may alter them.
        let environment = vec![
            ("GLIBC_TUNABLES", tunables.into()),
            ("LD_PRELOAD", "".into()),
            ("LD_AUDIT", "".into()),
        ];
        Ok(Self { side, launch: Launch { name, code, environment, patience: Some(PATIENCE) } })
    }
}

fn identify(argument: &OsStr, function: Function) -> Result<(Side, Code)> {
    let (word, path) = (argument.to_string_lossy(), Path::new(argument));
    if let Some(name) = loop_named(&word, function) {
        return Ok((Side::Loop { name }, Code::Own(copier(name, function))));
    }
    ensure!(host::libc_symbol(c"memcpy").is_some(), "{STATIC_BUILD}, so it can try only its loops");
    if word == "libc" {
        return Ok((Side::LIBC, Code::Libc));
    }
    if let Some(tunables) = word.strip_prefix("libc:") {
        let tunables = Tunables::try_from(tunables.to_owned()).map_err(BadOption)?;
        ensure!(host::libc_version().is_some(), "this machine's libc is not glibc");
        return Ok((Side::Libc { tunables: Some(tunables) }, Code::Libc));
    }
    if path.is_dir() {
        let build = GlibcFolder::find(path).map_err(BadOption)?;
        return Ok((Side::Build { build_id: build.build_id()? }, Code::Build(build)));
    }
    let file_name = path.file_name().and_then(|name| FileName::lossy(&name.to_string_lossy()));
    let Some(name) = file_name else { bail!(BadOption(what_a_side_is(&word, function))) };
    let source = SourceFile::read(path, name)?;
    let object = source.compile(function)?;
    Ok((source.side(), Code::Compiled(Rc::new(object), function)))
}

fn loop_named(word: &str, function: Function) -> Option<Loop> {
    Loop::all_for(function).iter().copied().find(|known| known.name() == word)
}

fn what_a_side_is(word: &str, function: Function) -> String {
    if let Some(other) = Function::ALL.into_iter().find(|&other| loop_named(word, other).is_some())
    {
        return format!("this loop needs --function {}", other.name());
    }
    let loops: Vec<_> = Loop::all_for(function).iter().map(|known| known.name()).collect();
    format!(
        "a side must be libc, libc:TUNABLES, a folder with a glibc build, a .c or .S file, or one \
         of these loops: {}",
        loops.join(", ")
    )
}

fn copier(name: Loop, function: Function) -> Copier {
    match (name, function) {
        (Loop::Vector, Function::Memcpy) => Copier::Vector,
        (Loop::Vector, Function::Memset) => Copier::VectorFill,
        (Loop::OnePage, Function::Memcpy) => Copier::NonTemporal,
        (Loop::OnePage, Function::Memset) => Copier::NonTemporalFill,
        (Loop::RepMovsb, _) => Copier::RepMovsb,
        (Loop::RepStosb, _) => Copier::RepStosb,
        (Loop::TwoPages, _) => Copier::NonTemporal2Pages,
        (Loop::FourPages, _) => Copier::NonTemporal4Pages,
    }
}
