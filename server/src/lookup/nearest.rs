//! What someone may have meant, when nothing fits.

use super::codenames::{NameMeaning, names};
use super::passages::Passage;
use crate::products::words::{PRODUCT_LINES, digits};
use crate::products::{Product, products};

const MOST_WORDS: usize = 4;
const LONGEST_WORD: usize = 24;
const MOST_PARTS: usize = 5;

/// The products whose part number is a slip or two away from a word of the text, the nearest first.
pub(super) fn products_near(passages: &[Passage<'_>]) -> Vec<&'static Product> {
    let words = || passages.iter().flat_map(|passage| &passage.words);
    let lines: Vec<_> = words().filter(|word| PRODUCT_LINES.contains(&word.as_str())).collect();
    let mut near = Vec::new();
    for word in
        words().filter(|word| digits(word) >= 3 && word.len() <= LONGEST_WORD).take(MOST_WORDS)
    {
        for part in products().parts() {
            let Some(slips) = slips(word, part) else { continue };
            let same_start =
                word.bytes().zip(part.bytes()).take_while(|(one, other)| one == other).count();
            for product in products().with_part(part) {
                let other_lines = lines.iter().filter(|line| !product.words.contains(line)).count();
                let distance = (
                    slips + other_lines,
                    !product.signature.is_zen(),
                    word.len() - same_start,
                    part,
                );
                near.push((distance, product));
            }
        }
    }
    near.sort_by_key(|&(distance, _)| distance);
    let same_part = near.chunk_by(|(one, _), (other, _)| one == other);
    same_part.take(MOST_PARTS).flatten().map(|&(_, product)| product).collect()
}

/// The meanings of the name that is nearest to a word of the text, or to two in a row.
pub(super) fn meanings_near(passages: &[Passage<'_>]) -> &'static [NameMeaning] {
    let typed = passages.iter().filter(|passage| passage.is_whole_question);
    let phrases = typed.flat_map(|passage| passage.words.chunks(1).chain(passage.words.windows(2)));
    let mut near = Vec::new();
    for phrase in
        phrases.map(<[String]>::concat).filter(|phrase| (4..=LONGEST_WORD).contains(&phrase.len()))
    {
        near.extend(names().keys().filter_map(|name| Some((slips(&phrase, name)?, name))));
    }
    near.into_iter().min().map_or(&[], |(_, name)| &names()[name])
}

/// How many characters were added, dropped, changed or swapped, if that is few for the length.
fn slips(typed: &str, known: &str) -> Option<usize> {
    let most = if typed.len() < 5 { 1 } else { 2 };
    if typed.len().abs_diff(known.len()) > most {
        return None;
    }
    Some(strsim::osa_distance(typed, known)).filter(|&slips| slips <= most)
}
