//! Are short copies as fast by `rep movsb`, as FSRM promises, or by a call, as when inlined?

use anyhow::{Result, ensure};
use offsetbench_report::{Point, Routine, Suite};

use crate::copy::CopyFn;
use crate::copy::lz::{MatchCopy, Stream};
use crate::host::STATIC_BUILD;
use crate::sampling::interleave;
use crate::session::{Session, skip};

pub(super) const NAME: &str = "small-copy";
const SUITE: Suite = Suite::new(NAME);
/// The same stream on every machine.
const SEED: u64 = 4096;
/// Their output stays in L2.
const MATCHES: usize = 8192;
const ROUNDS: usize = 45;

pub(super) fn run(session: &mut Session<'_>) -> Result<()> {
    let mut ways = vec![
        (Routine::new("inlined"), MatchCopy::Inlined),
        (Routine::new("called"), MatchCopy::Called),
    ];
    match CopyFn::libc() {
        Some(libc) => ways.push((Routine::LIBC, MatchCopy::Through(libc))),
        None => skip(session.report, SUITE, Some(Routine::LIBC), STATIC_BUILD),
    }
    ways.push((Routine::REP_MOVSB, MatchCopy::RepMovsb));

    let stream = Stream::seeded(SEED, MATCHES);
    let expected = stream.expected_output();
    for (routine, way) in &ways {
        let mut output = stream.blank_output();
        stream.decode(*way, &mut output);
        ensure!(output == expected, "the {routine} way produced the wrong bytes");
    }

    let mut output = stream.blank_output();
    let samples = interleave(&ways, ROUNDS, |&(_, way), _| {
        stream.decode(way, &mut output);
        Ok(session.timer.rate(stream.matched_bytes(), || stream.decode(way, &mut output)))
    })?;
    let points = ways
        .into_iter()
        .zip(samples)
        .map(|((routine, _), rates)| Point::new(SUITE, routine, rates));
    session.report.points.extend(points);
    Ok(())
}
