//! All that the client prints. Results go to stdout; progress and prompts to stderr.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub(crate) mod check;
mod consent;
mod layout;
mod output;
mod plot;
mod progress;
mod result;
mod shell;
mod style;

pub(crate) use self::consent::{Consent, ask_consent};
pub(crate) use self::layout::{columns, paragraph, verdicts_in_brief};
pub(crate) use self::output::{print, stream, tell};
pub(crate) use self::progress::MeasuringBar;
pub(crate) use self::result::{Detail, extent_words, result};
pub(crate) use self::shell::command_line;
pub(crate) use self::style::Style;
