//! Grouping and ordering.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

/// The items with each key, in the order in which they came.
pub(crate) fn groups<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut groups, mut positions) = (Vec::<Vec<T>>::new(), HashMap::new());
    for item in items {
        let position = *positions.entry(key(&item)).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// Equal ones keep their order.
pub(crate) fn heaviest_first<T>(
    items: impl IntoIterator<Item = T>,
    weight: impl Fn(&T) -> f64,
) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    // The bits of floats above zero are in their order. With one type of key, all callers share one
    // copy of the sort, where each would add 5 KB to the download.
    items.sort_by_cached_key(|item| Reverse(weight(item).abs().to_bits()));
    items
}
