//! The memory that request bodies hold. Each network has a share, so that a few slow senders
//! cannot keep everyone else out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::http::StatusCode;

use super::error::Problem;
use super::limits::{BODY_BYTES_IN_ALL, BODY_BYTES_PER_NETWORK};
use crate::secrets::Network;

#[derive(Clone, Default)]
pub(super) struct Budget(Arc<Mutex<Held>>);

#[derive(Default)]
struct Held {
    in_all: usize,
    by_network: HashMap<i64, usize>,
}

/// Gives its bytes back when dropped.
pub(super) struct Charge {
    budget: Budget,
    network: Network,
    bytes: usize,
}

impl Budget {
    pub(super) fn open(&self, network: Network) -> Charge {
        Charge { budget: self.clone(), network, bytes: 0 }
    }
}

impl Charge {
    pub(super) fn add(&mut self, bytes: usize) -> Result<(), Problem> {
        let mut held = self.budget.0.lock().expect("no holder panics");
        let own = held.by_network.get(&self.network.0).copied().unwrap_or(0) + bytes;
        if own > BODY_BYTES_PER_NETWORK {
            let detail = format!(
                "your network is sending more than the limit of {BODY_BYTES_PER_NETWORK} bytes at once"
            );
            return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).retry_after(5));
        }
        if held.in_all + bytes > BODY_BYTES_IN_ALL {
            return Err(Problem::unavailable("too many uploads are arriving at once"));
        }
        held.by_network.insert(self.network.0, own);
        held.in_all += bytes;
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        let mut held = self.budget.0.lock().expect("no holder panics");
        held.in_all -= self.bytes;
        if let Some(own) = held.by_network.remove(&self.network.0).filter(|&own| own > self.bytes) {
            held.by_network.insert(self.network.0, own - self.bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_network_cannot_take_everything_and_all_of_it_comes_back() {
        let budget = Budget::default();
        let take = |network, bytes| {
            let mut charge = budget.open(Network(network));
            charge.add(bytes).map(|()| charge).map_err(|problem| problem.status)
        };
        let networks = (BODY_BYTES_IN_ALL / BODY_BYTES_PER_NETWORK) as i64;
        let held: Vec<_> =
            (0..networks).map(|it| take(it, BODY_BYTES_PER_NETWORK).unwrap()).collect();
        assert_eq!([take(0, 1).err(), take(networks, 1).err()], [Some(429), Some(503)]);
        drop(held);
        assert!(take(0, BODY_BYTES_PER_NETWORK).is_ok());
        assert!(budget.0.lock().unwrap().by_network.is_empty());
    }
}
