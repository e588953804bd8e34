//! A command, which can be run more than once and under a cure.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};

use super::cure::{Environment, Surroundings, Variable};
use super::sudo::SudoUser;

pub struct Program {
    /// Its name, then its arguments.
    pub(super) words: Vec<OsString>,
    /// Standard input and where it started, if it is a file and so can be read again.
    input: Option<(File, u64)>,
    /// Who is to run it, if not this process's own user.
    user: Option<SudoUser>,
}

impl Program {
    /// `words` holds the name at least.
    pub fn new(words: Vec<OsString>, user: Option<SudoUser>) -> Self {
        Self { words, input: input_file(), user }
    }

    pub fn can_repeat_input(&self) -> bool {
        self.input.is_some()
    }

    /// With this process's own input and output.
    pub(super) fn command(&self) -> Command {
        self.command_of(&self.words)
    }

    fn command_of(&self, words: &[OsString]) -> Command {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        if let Some(user) = &self.user {
            user.runs(&mut command);
        }
        command
    }

    /// The command for one more run, whose output nobody wants to see again.
    pub(super) fn again(&self, cure: &Environment) -> io::Result<Command> {
        let (before, words) = line_under(&self.words, cure);
        let mut command = self.command_of(&words);
        if let Some((file, start)) = &self.input {
            (&*file).seek(SeekFrom::Start(*start))?;
        } else {
            command.stdin(Stdio::null());
        }
        command.envs(before.iter().map(|(variable, value)| (variable.name(), value)));
        command.stdout(Stdio::null()).stderr(Stdio::null());
        Ok(command)
    }

    pub(super) fn surroundings(&self) -> Surroundings {
        let of_env = env_arguments(&self.words).map_or(&[][..], |range| &self.words[range]);
        Surroundings::new(Path::new("/"), |name| {
            let given = of_env.iter().rev().find_map(|word| value_in(word, name));
            given.or_else(|| std::env::var(name).ok())
        })
    }
}

/// The variables to set before the command, and its words. An `env` among them would override what
/// stands before it, so there the cure goes among its own assignments.
pub fn line_under(words: &[OsString], cure: &Environment) -> (Environment, Vec<OsString>) {
    let Some(of_env) = env_arguments(words) else { return (cure.clone(), words.to_vec()) };
    let is_replaced = |word: &OsString| cure.keys().any(|it| value_in(word, it.name()).is_some());
    let mut line = words[..of_env.start].to_vec();
    line.extend(words[of_env.clone()].iter().filter(|word| !is_replaced(word)).cloned());
    line.extend(cure.iter().map(|(variable, value)| format!("{}={value}", variable.name()).into()));
    line.extend_from_slice(&words[of_env.end..]);
    (Environment::new(), line)
}

/// Where the options and assignments of `env` are, if it starts the command or sets one of the
/// cures' variables behind another wrapper.
fn env_arguments(words: &[OsString]) -> Option<std::ops::Range<usize>> {
    let env = words.iter().position(|word| Path::new(word).file_name() == Some("env".as_ref()))?;
    let mut end = env + 1;
    loop {
        end += match words.get(end)?.as_bytes() {
            b"-u" | b"--unset" | b"-C" | b"--chdir" => 2,
            // It splits a string into further words.
            [b'-', b'S', ..] => return None,
            word if word.starts_with(b"-") || word.contains(&b'=') => 1,
            _ => break,
        };
    }
    let is_ours = |word| Variable::ALL.iter().any(|it| value_in(word, it.name()).is_some());
    (env == 0 || words[env + 1..end].iter().any(is_ours)).then_some(env + 1..end)
}

fn value_in(assignment: &OsString, name: &str) -> Option<String> {
    Some(assignment.to_str()?.strip_prefix(name)?.strip_prefix('=')?.to_owned())
}

fn input_file() -> Option<(File, u64)> {
    let mut file = File::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
    let start = file.stream_position().ok()?;
    file.metadata().ok()?.is_file().then_some((file, start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cure_goes_where_no_env_can_override_it() {
        let cure = Environment::from([(Variable::Tunables, "x:y".to_owned())]);
        let line = |words: &str| {
            let words: Vec<OsString> = words.split(' ').map(Into::into).collect();
            let (before, words) = line_under(&words, &cure);
            (before.len(), words.join(" ".as_ref()).into_string().unwrap())
        };
        let cases = [
            ("prog a=b", 1, "prog a=b"),
            ("prog env a=b c", 1, "prog env a=b c"),
            ("env GLIBC_TUNABLES=x A=1 prog B=2", 0, "env A=1 GLIBC_TUNABLES=x:y prog B=2"),
            ("/bin/env -i -u A prog", 0, "/bin/env -i -u A GLIBC_TUNABLES=x:y prog"),
            ("nice env GLIBC_TUNABLES=x prog", 0, "nice env GLIBC_TUNABLES=x:y prog"),
        ];
        for (words, before, expected) in cases {
            assert_eq!(line(words), (before, expected.to_owned()));
        }
    }
}
