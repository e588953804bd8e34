//! Samples the command, the processes or the host, reports, and ends as the command did.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitCode, ExitStatus};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{Access, access};

use super::options::{CheckOptions, SamplerName};
use crate::commands::Usage;
use crate::terminal::check::{self as words, Verbosity};
use crate::terminal::tell;
use offsetbench_check::{
    self as check, CheckFindings, CheckSubject, Checker, Gate, Gauge, Program, Refusal, Sampler,
    ShellJob,
};

const FAILED: u8 = 1;
const PAST_THE_GATE: u8 = 3;
const UNDECIDED: u8 = 4;
/// As shells, `env` and `time` have it.
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

pub(crate) fn execute(options: &CheckOptions) -> Result<ExitCode> {
    for path in options.output.iter().chain(&options.folded) {
        ensure_writable(path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let wanted = match options.sampler {
        Some(SamplerName::Ptrace) if options.all => {
            bail!(Usage("--all samples with perf: ptrace would have to stop every process".into()))
        }
        Some(SamplerName::Ptrace) => Some(Sampler::Ptrace),
        Some(SamplerName::Perf) => Some(Sampler::Perf),
        None => options.all.then_some(Sampler::Perf),
    };
    let sampler = match Sampler::choose(wanted) {
        Ok(sampler) => sampler,
        Err(refusal) => return Ok(end_as(refuse(&refusal, options))),
    };
    let gauge = Gauge::new(options.window).context("cannot measure this CPU's window")?;
    let status = ShellJob::run(|job| {
        let checker = Checker { job: Arc::clone(job), gauge, sampler };
        check_and_report(&checker, options).unwrap_or_else(|error| {
            tell(&format!("offsetbench: {error:#}"));
            exited(FAILED)
        })
    });
    Ok(end_as(status.context("cannot start the sampler")?))
}

fn check_and_report(checker: &Checker, options: &CheckOptions) -> Result<ExitStatus> {
    if checker.sampler == Sampler::Ptrace {
        tell(words::PTRACE_CAN_BE_NOTICED);
    }
    if !options.command.is_empty() {
        return check_command(checker, options);
    }
    let announce = || {
        let name = words::name_of(&subject(options));
        tell(&match options.seconds {
            Some(limit) => format!("Sampling {name} for {} s.", limit.as_secs_f64()),
            None if options.all => format!("Sampling {name} until Ctrl-C."),
            None => format!("Sampling {name} to the end. Ctrl-C stops sooner."),
        });
    };
    let sampled = match options.all {
        true => checker.host(options.seconds, announce),
        false => checker.processes(&options.pid, options.seconds, announce),
    };
    let findings = match sampled {
        Ok(findings) => findings,
        Err(refusal) => return Ok(refuse(&refusal, options)),
    };
    report(&findings, options)?;
    Ok(gate(&findings, options).unwrap_or(exited(0)))
}

fn check_command(checker: &Checker, options: &CheckOptions) -> Result<ExitStatus> {
    let program = Program::new(options.command.clone());
    if options.verify {
        tell(&words::announcement(program.can_repeat_input()));
    }
    let (mut findings, status) = match checker.command(&program) {
        Ok(sampled) => sampled,
        Err(refusal) => return Ok(refuse(&refusal, options)),
    };
    report(&findings, options)?;
    if status.signal().is_some() {
        return Ok(status);
    }
    if options.verify && findings.cures.is_empty() {
        tell("\nThere is no cure to verify, so the command ran only once.");
    } else if options.verify {
        tell(&format!("\nRunning it {} more times.\n", check::runs_to_verify(&findings.cures)));
        let verified = check::verify(checker, &program, status, &mut findings);
        save(&findings, options)?;
        match verified {
            Ok(()) => tell(&words::trials(&findings)),
            Err(why) => {
                tell(&words::unverified(&why, &subject(options)));
                if matches!(why, check::Unverified::Interrupted) {
                    return Ok(ExitStatus::from_raw(libc::SIGINT));
                }
            }
        }
    }
    Ok(gate(&findings, options).unwrap_or(status))
}

/// For messages from before the sampling.
fn subject(options: &CheckOptions) -> CheckSubject {
    if options.all {
        CheckSubject::Host { cpus: 0, seconds: 0.0 }
    } else if options.command.is_empty() {
        CheckSubject::Pids(options.pid.clone())
    } else {
        CheckSubject::Command(options.command.clone())
    }
}

/// The files come first, since a terminal that has gone, or a full pipe, may hold up the words.
fn report(findings: &CheckFindings, options: &CheckOptions) -> Result<()> {
    let saved = save(findings, options);
    let verbosity = Verbosity { whole_stacks: options.verbose, verifies: options.verify };
    tell(&words::findings(findings, verbosity));
    saved
}

fn save(findings: &CheckFindings, options: &CheckOptions) -> Result<()> {
    let write = |path: &Path, text: String| {
        fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
    };
    if let Some(path) = &options.output {
        write(path, serde_json::to_string(findings)? + "\n")?;
    }
    if let Some(path) = &options.folded {
        write(path, words::folded(findings))?;
    }
    Ok(())
}

/// Asked before the run, which may be long. Creating the file now would show it to the command.
fn ensure_writable(path: &Path) -> Result<()> {
    ensure!(!path.is_dir(), "it is a folder");
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let existing = if path.exists() { path } else { folder.unwrap_or(Path::new(".")) };
    Ok(access(existing, Access::WRITE_OK)?)
}

fn gate(findings: &CheckFindings, options: &CheckOptions) -> Option<ExitStatus> {
    let limit = options.fail_above?;
    let gate = Gate::of(findings, limit / 100.0);
    tell(&format!("\n{}", words::gate(gate, findings, limit)?));
    Some(exited(if gate == Gate::Exceeded { PAST_THE_GATE } else { UNDECIDED }))
}

fn refuse(refusal: &Refusal, options: &CheckOptions) -> ExitStatus {
    if !matches!(refusal, Refusal::Abandoned) {
        tell(&format!("offsetbench: {}", words::refusal(refusal, &subject(options))));
    }
    exited(match refusal {
        Refusal::NotStarted(error) if error.kind() == ErrorKind::NotFound => NOT_FOUND,
        Refusal::NotStarted(_) => CANNOT_RUN,
        _ => FAILED,
    })
}

fn exited(code: u8) -> ExitStatus {
    ExitStatus::from_raw(i32::from(code) << 8)
}

fn end_as(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().map_or(FAILED, |code| code as u8));
    };
    check::die_by(signal);
    // A container's first process cannot die by its own signal, and gives the shell's code for it.
    ExitCode::from(128 + signal as u8)
}
