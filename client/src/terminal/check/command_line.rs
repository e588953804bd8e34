//! Lines for the shell: a command, and how to start it under a cure.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use offsetbench_report::printable;

use crate::terminal::shell::shell_word;
use offsetbench_check::{Environment, Variable, line_under};

pub(super) fn under(words: &[OsString], cure: &Environment) -> String {
    let (before, words) = line_under(words, cure);
    format!("{} {}", assignments(&before), shell_line(&words)).trim_start().to_owned()
}

pub(crate) fn shell_line(words: &[OsString]) -> String {
    // The shell would take a first word with a bare `=` for an assignment. A script reads best whole.
    let word = |(index, word): (usize, &OsString)| match word.to_str() {
        Some(text) if index > 0 && !text.contains(' ') && text.contains('=') => {
            quoted_around_equals(text)
        }
        _ => quoted(word),
    };
    words.iter().enumerate().map(word).collect::<Vec<_>>().join(" ")
}

pub(super) fn assignments(environment: &Environment) -> String {
    let assignment = |(variable, value): (&Variable, &String)| {
        format!("{}={}", variable.name(), quoted_around_equals(value))
    };
    environment.iter().map(assignment).collect::<Vec<_>>().join(" ")
}

fn quoted_around_equals(text: &str) -> String {
    text.split('=').map(|part| quoted(part.as_ref())).collect::<Vec<_>>().join("=")
}

/// The shell reads back exactly these bytes, and none of them can steer the terminal.
pub(super) fn quoted(word: &OsStr) -> String {
    match word.to_str() {
        Some(text) if printable(text) == text => shell_word(text),
        _ => format!("$'{}'", word.as_bytes().escape_ascii()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_stays_bare_and_a_script_stays_whole() {
        let words = ["env", "A=b=1", "node", "-e", "let i = 0"].map(OsString::from);
        assert_eq!(shell_line(&words), "env A=b=1 node -e 'let i = 0'");
    }
}
