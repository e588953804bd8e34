//! Grouping and ordering.

use std::collections::HashMap;
use std::hash::Hash;

/// The items with each key, in the order in which they came.
pub fn groups<T, K: Hash + Eq>(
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
pub fn heaviest_first<T>(items: impl IntoIterator<Item = T>, weight: impl Fn(&T) -> f64) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    items
}
