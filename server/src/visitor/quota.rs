//! Something scarce, of which each network may hold only a share: memory, connections or dumps.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::visitor::secrets::Network;

#[derive(Clone)]
pub(crate) struct Quota {
    /// What is counted, as it reads after a number: "requests under way".
    what: &'static str,
    per_network: usize,
    in_all: usize,
    held: Arc<Mutex<Held>>,
}

#[derive(Default)]
struct Held {
    in_all: usize,
    by_network: HashMap<Network, usize>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum Exhausted {
    #[error("your network has the limit of {0} {1}")]
    Share(usize, &'static str),
    #[error("the server has too many {0}")]
    Whole(&'static str),
}

/// Gives back what it holds when dropped.
pub(crate) struct Charge {
    quota: Quota,
    network: Network,
    amount: usize,
}

impl Quota {
    pub(crate) fn new(what: &'static str, per_network: usize, in_all: usize) -> Self {
        Self { what, per_network, in_all, held: Arc::default() }
    }

    /// A charge that holds nothing yet.
    pub(crate) fn open(&self, network: Network) -> Charge {
        Charge { quota: self.clone(), network, amount: 0 }
    }

    pub(crate) fn take(&self, network: Network, amount: usize) -> Result<Charge, Exhausted> {
        let mut charge = self.open(network);
        charge.add(amount)?;
        Ok(charge)
    }
}

impl Charge {
    pub(crate) fn add(&mut self, amount: usize) -> Result<(), Exhausted> {
        let mut held = self.quota.held.lock().expect("no holder panics");
        let own = held.by_network.get(&self.network).copied().unwrap_or(0) + amount;
        if own > self.quota.per_network {
            return Err(Exhausted::Share(self.quota.per_network, self.quota.what));
        }
        if held.in_all + amount > self.quota.in_all {
            return Err(Exhausted::Whole(self.quota.what));
        }
        held.by_network.insert(self.network, own);
        held.in_all += amount;
        self.amount += amount;
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        let mut held = self.quota.held.lock().expect("no holder panics");
        held.in_all -= self.amount;
        let own = held.by_network.remove(&self.network).unwrap_or(0);
        if own > self.amount {
            held.by_network.insert(self.network, own - self.amount);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_network_cannot_take_everything_and_all_of_it_comes_back() {
        let quota = Quota::new("dumps", 3, 5);
        let take = |network, amount| quota.take(Network(network), amount);
        let held = [take(1, 2).unwrap(), take(1, 1).unwrap(), take(2, 2).unwrap()];
        assert_eq!(take(1, 1).err(), Some(Exhausted::Share(3, "dumps")));
        assert_eq!(take(3, 1).err(), Some(Exhausted::Whole("dumps")));

        drop(held);
        assert!(take(1, 3).is_ok());
        assert!(quota.held.lock().unwrap().by_network.is_empty());
    }
}
