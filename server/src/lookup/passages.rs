//! Picks the stretches of a text that may name a CPU, so that a long paste costs little more than
//! one reading.

use std::collections::HashSet;

use crate::products::words::{PRODUCT_LINES, words};

/// A text of up to this many bytes was typed or picked out, so that all of it may matter.
const SHORT_TEXT: usize = 300;
const QUESTION_WORDS: usize = 8;
/// In a longer text, only so many bytes around a cue are read.
const BEFORE: usize = 24;
const AFTER: usize = 72;
/// For each kind of cue.
const MOST_PASSAGES: usize = 32;

/// Words after which a code name is a CPU's, and not a city's.
pub(super) const NAME_CUES: [&str; 5] = ["amd", "intel", "march", "mtune", "arch"];

/// Part of one line.
pub(super) struct Passage<'a> {
    pub(super) text: &'a str,
    pub(super) words: Vec<String>,
    pub(super) role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It is all that was typed, or one side of a "vs". Only here is a bare number a product.
    WholeQuestion,
    /// It is one line of a few typed words, so that a bare code name is meant.
    PartOfQuestion,
    Excerpt,
}

impl<'a> Passage<'a> {
    fn new(text: &'a str, role: Role) -> Self {
        let kept = text.split_whitespace().filter(|token| !is_zen_kernel(token));
        Self { text, words: words(&Vec::from_iter(kept).join(" ")), role }
    }

    pub(super) fn is_in_question(&self) -> bool {
        self.role != Role::Excerpt
    }
}

/// As in "linux-zen" and "6.6.2-zen1-1-zen", which run on any CPU.
fn is_zen_kernel(token: &str) -> bool {
    let token = token.to_ascii_lowercase();
    let before = token.split_once("-zen").or(token.split_once(".zen")).unwrap_or_default().0;
    before.ends_with("linux") || before.contains('.') && before.ends_with(char::is_numeric)
}

pub(super) fn passages(text: &str) -> Vec<Passage<'_>> {
    let text = text.trim();
    if text.len() > SHORT_TEXT {
        // Each kind has its own allowance, so that a log full of "intel" cannot crowd out its one
        // "Ryzen".
        return [is_product_line, is_name_cue, is_number_cue]
            .map(|cue| near(text, cue))
            .into_iter()
            .flatten()
            .collect();
    }
    let (pieces, role): (Vec<_>, _) = match words(text).len() {
        ..=QUESTION_WORDS if text.lines().count() == 1 => {
            (text.split(" vs ").collect(), Role::WholeQuestion)
        }
        ..=QUESTION_WORDS => (text.lines().collect(), Role::PartOfQuestion),
        _ => (text.lines().collect(), Role::Excerpt),
    };
    pieces.into_iter().map(|piece| Passage::new(piece, role)).collect()
}

/// The first few distinct stretches around the words that are cues.
fn near(text: &str, is_cue: fn(&[u8]) -> bool) -> Vec<Passage<'_>> {
    let (mut start, mut seen, mut passages) = (0, HashSet::new(), Vec::new());
    for word in text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
        if word.len() > 1 && is_cue(word) && seen.insert(around(text, start)) {
            passages.push(Passage::new(around(text, start), Role::Excerpt));
        }
        if passages.len() == MOST_PASSAGES {
            break;
        }
        start += word.len() + 1;
    }
    passages
}

fn is_among(names: &[&str], word: &[u8]) -> bool {
    names.iter().any(|name| word.eq_ignore_ascii_case(name.as_bytes()))
}

/// Most uses of "core" are not a product's.
fn is_product_line(word: &[u8]) -> bool {
    is_among(&PRODUCT_LINES, word) && !is_among(&["core"], word) || is_unmistakable(word)
}

fn is_name_cue(word: &[u8]) -> bool {
    is_among(&NAME_CUES, word) || is_among(&["core", "zen"], word)
}

fn is_number_cue(word: &[u8]) -> bool {
    looks_like_a_part(word) || is_instance_size(word)
}

/// Whether a word starts a CPU's name wherever it stands. Arm's `/proc/cpuinfo` has no other
/// name than "CPU implementer".
pub(super) fn is_unmistakable(word: &[u8]) -> bool {
    const OTHER_ARCHITECTURES: [&str; 8] =
        ["apple", "aarch64", "armv7l", "implementer", "loongarch64", "ppc64le", "riscv64", "s390x"];
    word.starts_with(b"znver") || is_among(&OTHER_ARCHITECTURES, word)
}

/// Four or five digits and a short suffix, as in "5950X" and "5800X3D".
pub(super) fn looks_like_a_part(word: &[u8]) -> bool {
    let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
    matches!(digits, 4 | 5) && matches!(word.len() - digits, 1..=3)
}

/// What stands beside a cloud's type of instance: "m6a.4xlarge", "n2-standard-8", "Standard_D4s_v5".
pub(super) fn is_instance_size(word: &[u8]) -> bool {
    word.ends_with(b"large")
        || is_among(&["standard", "highmem", "highcpu", "metal", "medium", "small", "micro"], word)
}

/// The whole words near `cue` in its line.
fn around(text: &str, cue: usize) -> &str {
    let is_break = |c: char| matches!(c, '\n' | '\r');
    let is_in_word = |c: char| c.is_alphanumeric();
    let before = &text[text.ceil_char_boundary(cue.saturating_sub(BEFORE))..cue];
    let before = match before.rsplit_once(is_break) {
        Some((_, line_start)) => line_start,
        None if before.len() == cue => before,
        None => before.trim_start_matches(is_in_word),
    };
    let after = &text[cue..text.floor_char_boundary(cue + AFTER)];
    let after = match after.split_once(is_break) {
        Some((line_end, _)) => line_end,
        None if cue + after.len() == text.len() => after,
        None => after.trim_end_matches(is_in_word),
    };
    &text[cue - before.len()..cue + after.len()]
}
