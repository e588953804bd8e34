//! Samples the command, the processes or the host, reports, and ends as the command did.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::lchown;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitCode, ExitStatus};

use anyhow::{Context, Result, bail, ensure};
use offsetbench_check::{
    self as check, CheckFindings, CheckSubject, Checker, Gate, Program, Refusal, Sampler, ShellJob,
    SudoUser, Zones,
};
use rustix::fs::{Access, access};

use super::options::{CheckOptions, SamplerName};
use crate::commands::Usage;
use crate::commands::internal::SAMPLER;
use crate::terminal::check::{self as words, Verbosity};
use crate::terminal::tell;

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
    let sampler = match options.sampler {
        Some(SamplerName::User) if options.all => {
            bail!(Usage("--all needs the kernel's side too, and so takes no --sampler user".into()))
        }
        Some(SamplerName::User) => Some(Sampler::User),
        Some(SamplerName::Perf) => Some(Sampler::Perf),
        None => options.all.then_some(Sampler::Perf),
    };
    let line = match options.sudo {
        true => {
            check::start_through_sudo(SAMPLER).context("cannot start the sampler through sudo")?
        }
        false => None,
    };
    let zones = match options.window {
        Some(window) => Zones::given(window),
        None => Zones::measure().context("cannot measure this CPU's window")?,
    };
    let check =
        Check { options, sudo_user: SudoUser::of_this_process(), with_sudo: with_sudo(options) };
    let status = ShellJob::run(|job| {
        let checker = Checker::new(job, line, zones, sampler).context("cannot start the sampler");
        checker.and_then(|checker| check.sample(checker)).unwrap_or_else(|error| {
            tell(&format!("offsetbench: {error:#}"));
            exited(FAILED)
        })
    });
    Ok(end_as(status.context("cannot start the sampler")?))
}

struct Check<'a> {
    options: &'a CheckOptions,
    /// Whose the command and the files are, if all of `check` was started through sudo.
    sudo_user: Option<SudoUser>,
    /// The line that does the same with `--sudo`, unless the sampler is root's already.
    with_sudo: Option<String>,
}

impl Check<'_> {
    fn sample(&self, checker: Checker<'_>) -> Result<ExitStatus> {
        if self.options.command.is_empty() { self.running(checker) } else { self.command(checker) }
    }

    fn running(&self, mut checker: Checker<'_>) -> Result<ExitStatus> {
        let CheckOptions { pid, all, seconds, .. } = self.options;
        let announce = || {
            let name = words::name_of(&self.subject());
            tell(&match seconds {
                Some(limit) => format!("Sampling {name} for {} s.", limit.as_secs_f64()),
                None if *all => format!("Sampling {name} until Ctrl-C."),
                None => format!("Sampling {name} to the end. Ctrl-C stops sooner."),
            });
        };
        let findings = match checker.running(pid, *seconds, announce) {
            Ok(findings) => findings,
            Err(refusal) => return Ok(self.refuse(&refusal)),
        };
        self.report(&findings)?;
        Ok(self.gate(&findings).unwrap_or(exited(0)))
    }

    fn command(&self, mut checker: Checker<'_>) -> Result<ExitStatus> {
        let program = Program::new(self.options.command.clone(), self.sudo_user.clone());
        let announce = || {
            if let Some(user) = &self.sudo_user {
                tell(&words::runs_as(user));
            }
            if self.options.verify {
                tell(&words::announcement(program.can_repeat_input()));
            }
        };
        let (mut findings, status) = match checker.command(&program, announce) {
            Ok(sampled) => sampled,
            Err(refusal) => return Ok(self.refuse(&refusal)),
        };
        self.report(&findings)?;
        if status.signal().is_some() {
            return Ok(status);
        }
        if self.options.verify && findings.cures.is_empty() {
            tell("\nThere is no cure to verify, so the command ran only once.");
        } else if self.options.verify {
            tell(&format!("\nRunning it {} more times.\n", check::runs_to_verify(&findings.cures)));
            let verified = check::verify(&mut checker, &program, status, &mut findings);
            self.save(&findings)?;
            match verified {
                Ok(()) => tell(&words::timed_cures(&findings)),
                Err(why) => {
                    tell(&words::unverified(&why, &self.subject()));
                    if matches!(why, check::Unverified::Interrupted) {
                        return Ok(ExitStatus::from_raw(libc::SIGINT));
                    }
                }
            }
        }
        Ok(self.gate(&findings).unwrap_or(status))
    }

    /// For messages from before the sampling.
    fn subject(&self) -> CheckSubject {
        if self.options.all {
            CheckSubject::Host { cpus: 0, seconds: 0.0 }
        } else if self.options.command.is_empty() {
            CheckSubject::Pids(self.options.pid.clone())
        } else {
            CheckSubject::Command(self.options.command.clone())
        }
    }

    /// The files come first, since a terminal that has gone, or a full pipe, may hold up the words.
    fn report(&self, findings: &CheckFindings) -> Result<()> {
        let saved = self.save(findings);
        let verbosity =
            Verbosity { whole_stacks: self.options.verbose, verifies: self.options.verify };
        tell(&words::findings(findings, verbosity, self.with_sudo.as_deref()));
        saved
    }

    fn save(&self, findings: &CheckFindings) -> Result<()> {
        if let Some(path) = &self.options.output {
            self.write(path, serde_json::to_string(findings)? + "\n")?;
        }
        if let Some(path) = &self.options.folded {
            self.write(path, words::folded(findings))?;
        }
        Ok(())
    }

    /// A file that was there before keeps its owner.
    fn write(&self, path: &Path, text: String) -> Result<()> {
        let owner = self.sudo_user.as_ref().filter(|_| !path.exists());
        fs::write(path, text)
            .and_then(|()| {
                owner.map_or(Ok(()), |user| lchown(path, Some(user.uid), Some(user.gid)))
            })
            .with_context(|| format!("cannot write {}", path.display()))
    }

    fn gate(&self, findings: &CheckFindings) -> Option<ExitStatus> {
        let limit = self.options.fail_above?;
        let gate = Gate::of(findings, limit / 100.0);
        tell(&format!("\n{}", words::gate(gate, findings, limit)?));
        Some(exited(if gate == Gate::Exceeded { PAST_THE_GATE } else { UNDECIDED }))
    }

    fn refuse(&self, refusal: &Refusal) -> ExitStatus {
        if !matches!(refusal, Refusal::Abandoned) {
            tell(&format!(
                "offsetbench: {}",
                words::refusal(refusal, &self.subject(), self.with_sudo.as_deref())
            ));
        }
        exited(match refusal {
            Refusal::CommandNotFound => NOT_FOUND,
            Refusal::NotStarted(_) => CANNOT_RUN,
            _ => FAILED,
        })
    }
}

/// This very command line, with `--sudo` in place of any choice of sampler.
fn with_sudo(options: &CheckOptions) -> Option<String> {
    let is_privileged = options.sudo || rustix::process::geteuid().is_root();
    if is_privileged && !matches!(options.sampler, Some(SamplerName::User)) {
        return None;
    }
    let typed: Vec<OsString> = std::env::args_os().collect();
    let mut flags = typed[2..typed.len() - options.command.len()].iter();
    let mut line = vec![typed[0].clone(), "check".into(), "--sudo".into()];
    while let Some(flag) = flags.next() {
        if flag == "--sampler" {
            flags.next();
        } else if flag != "--sudo" && !flag.to_string_lossy().starts_with("--sampler=") {
            line.push(flag.clone());
        }
    }
    line.extend_from_slice(&options.command);
    Some(words::shell_line(&line))
}

/// Asked before the run, which may be long. Creating the file now would show it to the command.
fn ensure_writable(path: &Path) -> Result<()> {
    ensure!(!path.is_dir(), "it is a folder");
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let existing = if path.exists() { path } else { folder.unwrap_or(Path::new(".")) };
    Ok(access(existing, Access::WRITE_OK)?)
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
