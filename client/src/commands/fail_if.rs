//! `--fail-if`: verdicts as an exit code.

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use offsetbench_report::analysis::Analysis;
use offsetbench_report::{Report, Status, Topic};

use crate::terminal::tell;

const AFFECTED: u8 = 3;
const UNDECIDED: u8 = 4;

pub(super) fn topic_parser() -> impl TypedValueParser<Value = Topic> {
    PossibleValuesParser::new(Topic::ALL.iter().map(|topic| topic.key()))
        .try_map(|key| Topic::from_key(&key).ok_or("no such verdict"))
}

pub(super) fn exit_code(report: &Report, topics: &[Topic]) -> ExitCode {
    let Some((code, why)) = failure(report, topics) else { return ExitCode::SUCCESS };
    tell(&format!("offsetbench: --fail-if: {why}"));
    ExitCode::from(code)
}

/// One affected verdict is an answer, whatever the others are. So is a mild one: it is no failure.
fn failure(report: &Report, topics: &[Topic]) -> Option<(u8, String)> {
    if topics.is_empty() {
        return None;
    }
    let analysis = Analysis::of(report);
    if let Some(why) = &analysis.exclusion {
        return Some((UNDECIDED, format!("this run cannot be relied on: {why}")));
    }
    let verdicts = &analysis.verdicts;
    let affected = topics.iter().find(|&&topic| verdicts.on(topic).status == Status::Affected);
    if let Some(topic) = affected {
        return Some((AFFECTED, format!("{} is affected", topic.key())));
    }
    topics.iter().find_map(|&topic| {
        let verdict = verdicts.on(topic);
        (!verdict.is_decided())
            .then(|| (UNDECIDED, format!("{} is {}", topic.key(), verdict.word())))
    })
}

#[cfg(test)]
mod tests {
    use offsetbench_report::Topic::{Cpu, Kernel, Libc};

    use super::*;
    use crate::fixtures;

    #[test]
    fn affected_is_3_undecided_is_4_and_clean_or_mild_is_0() {
        let code = |report: &Report, topics| failure(report, topics).map_or(0, |(code, _)| code);
        let (mut fixed, traced) = (fixtures::zen3_glibc_2_39(), fixtures::zen3_under_strace());
        assert_eq!(code(&fixed, &[]), 0);
        assert_eq!(code(&fixed, &[Libc]), 0);
        assert_eq!(code(&fixed, &[Libc, Cpu]), 3);
        assert_eq!(code(&traced, &[Kernel]), 4);
        assert_eq!(code(&fixtures::with_mild_read(fixed.clone()), &[Kernel]), 0);

        fixed.sweeps.retain(|sweep| sweep.routine.as_str() != "read");
        assert_eq!(code(&fixed, &[Libc, Kernel]), 4);
        assert_eq!(code(&fixed, &[Kernel, Cpu]), 3);

        for rate in fixed.sweeps.iter_mut().flat_map(|sweep| &mut sweep.mb_per_s) {
            rate.0 *= 1000;
        }
        assert_eq!(code(&fixed, &[Cpu]), 4, "an implausible run decides nothing");
    }
}
