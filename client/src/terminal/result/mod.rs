//! A report as the volunteer reads it: on one screen, or with all of its evidence.

mod brief;
mod evidence;
mod opening;
mod parts;
#[cfg(test)]
mod tests;
mod trial;
mod whole;

use offsetbench_report::analysis::Analysis;

pub(crate) use self::brief::extent_words;
pub(super) use self::brief::figure;
use self::opening::NextSteps;
use super::shell::command_line;
use super::style::Style;

#[derive(Clone, Copy)]
pub(crate) enum Detail<'a> {
    /// One screen. It ends with the arguments that print the whole.
    Brief {
        for_the_whole: &'a [&'a str],
    },
    Whole,
}

/// `site` is the address of the server, if one is known.
pub(crate) fn result(
    analysis: &Analysis<'_>,
    detail: Detail<'_>,
    site: Option<&str>,
    style: Style,
) -> String {
    let next = NextSteps { check_command: command_line(&["check", "--", "COMMAND"]), site };
    let trial = analysis.report.trial.as_ref().map(|stored| trial::trial(stored, style));
    match (detail, trial) {
        (Detail::Brief { .. }, Some(trial)) => trial,
        (Detail::Brief { for_the_whole }, None) => {
            brief::brief(analysis, &next, &command_line(for_the_whole), style)
        }
        (Detail::Whole, Some(trial)) => whole::whole(analysis, &next, style) + "\n" + &trial,
        (Detail::Whole, None) => whole::whole(analysis, &next, style),
    }
}
