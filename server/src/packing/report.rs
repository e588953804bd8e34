//! A report is mostly rates, which zstd packs badly as text: each has three significant digits and
//! lies near the one before it. So they are lifted out of the JSON and stored as steps, which
//! takes a third off. The JSON comes back byte for byte.

use std::io::Write;

use anyhow::{Context, Result};
use offsetbench_report::Report;
use serde::{Deserialize, Serialize};

use super::zstd_frame::{pack, unpack};

/// Stands where a number was, and opens the stored form. JSON cannot hold this byte.
const GAP: u8 = 1;
/// How many numbers of three significant digits lie between one power of ten and the next.
const RANKS_PER_DECADE: u64 = 900;

#[derive(Default, Serialize, Deserialize)]
struct Lifted {
    text: Vec<u8>,
    /// For each gap, its number's rank less that of the number before.
    steps: Vec<i16>,
}

pub(crate) fn pack_report(json: &[u8]) -> Vec<u8> {
    pack(&postcard::to_extend(&lift(json), vec![GAP]).expect("writing to memory cannot fail"))
}

/// Runs that the first release stored are plain JSON in zstd.
pub(crate) fn unpack_report(packed: &[u8]) -> Result<Vec<u8>> {
    let bytes = unpack(packed)?;
    match bytes.split_first() {
        Some((&GAP, lifted)) => put_back(&postcard::from_bytes(lifted)?),
        _ => Ok(bytes),
    }
}

/// Of two packed reports. As parsed, because a later version may write the same one in other bytes.
pub(crate) fn is_same_report(packed: &[u8], other: &[u8]) -> bool {
    let parse = |packed: &[u8]| Report::from_json(&unpack_report(packed).ok()?).ok();
    packed == other || parse(packed) == parse(other)
}

fn lift(json: &[u8]) -> Lifted {
    let mut lifted = Lifted::default();
    let mut previous = 0;
    // Each piece begins where an element of an array may begin.
    for piece in json.split_inclusive(|byte| matches!(byte, b'[' | b',')) {
        let digits = piece.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (number, rest) = piece.split_at(digits);
        match rank_of(number) {
            Some(rank) => {
                lifted.steps.push(rank - previous);
                previous = rank;
                lifted.text.push(GAP);
                lifted.text.extend_from_slice(rest);
            }
            None => lifted.text.extend_from_slice(piece),
        }
    }
    lifted
}

fn put_back(Lifted { text, steps }: &Lifted) -> Result<Vec<u8>> {
    let mut pieces = text.split(|&byte| byte == GAP);
    let mut json = pieces.next().unwrap_or_default().to_vec();
    let mut rank = 0i16;
    for (piece, &step) in pieces.zip(steps) {
        rank = rank.wrapping_add(step);
        write!(json, "{}", number_at(rank).context("a stored report is damaged")?)?;
        json.extend_from_slice(piece);
    }
    Ok(json)
}

/// Its place among the numbers of at most three significant digits: 999, 1000 and 1010 are
/// neighbours. `None` for digits that [`number_at`] would not give back as they are.
fn rank_of(digits: &[u8]) -> Option<i16> {
    let (leading, zeros) = digits.split_at(digits.len().min(3));
    if digits.starts_with(b"0") || zeros.len() > 9 || zeros.iter().any(|&digit| digit != b'0') {
        return None;
    }
    let leading: u64 = str::from_utf8(leading).ok()?.parse().ok()?;
    i16::try_from(leading + RANKS_PER_DECADE * zeros.len() as u64).ok()
}

fn number_at(rank: i16) -> Option<u64> {
    let rank = u64::try_from(rank).ok()?;
    let zeros = rank.saturating_sub(100) / RANKS_PER_DECADE;
    let leading = rank - RANKS_PER_DECADE * zeros;
    leading.checked_mul(10u64.checked_pow(zeros as u32)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const REAL_REPORT: &[u8] =
        include_bytes!("../../../report/tests/fixtures/reports/zen3-glibc2.36-both-windows.json");

    #[test]
    fn a_real_report_comes_back_whole_from_either_stored_form() {
        let (lifted, plain) = (pack_report(REAL_REPORT), pack(REAL_REPORT));
        assert!(unpack_report(&lifted).unwrap() == REAL_REPORT);
        assert!(unpack_report(&plain).unwrap() == REAL_REPORT);
        assert!(lifted.len() < plain.len() * 3 / 4, "{} and {}", lifted.len(), plain.len());
    }

    #[test]
    fn any_mixture_of_digits_and_punctuation_comes_back_as_it_was() {
        let pieces =
            ["0", "000", "1", "99", "100", "999", "54", ",", ",", "[", "]", ".", "-", "\""];
        let mut random = fastrand::Rng::with_seed(4096);
        for _ in 0..5000 {
            let text: String = (0..24).map(|_| random.choice(pieces).unwrap()).collect();
            assert_eq!(put_back(&lift(text.as_bytes())).unwrap(), text.as_bytes(), "{text}");
        }
    }
}
