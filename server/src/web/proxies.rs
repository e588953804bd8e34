//! Whose word is taken for a visitor's address.

use std::net::{IpAddr, SocketAddr};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use axum::http::HeaderMap;
use ipnet::IpNet;

const FORWARDED_FOR: &str = "x-forwarded-for";
/// Anyone can send such a header, so the warning must not be able to fill the log.
const BETWEEN_WARNINGS: Duration = Duration::from_secs(3600);

pub(crate) struct Proxies {
    trusted: Vec<IpNet>,
    warned_at: Mutex<Option<Instant>>,
}

impl Proxies {
    pub(super) fn new(trusted: Vec<IpNet>) -> Self {
        Self { trusted, warned_at: Mutex::default() }
    }

    /// Each trusted proxy vouches for the hop before it. Anything further left, a client can write.
    pub(super) fn origin(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all(FORWARDED_FOR).iter().rev();
        let mut hops = lines
            .flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','))
            .map_while(parse_hop);
        let mut origin = peer;
        while self.trusts(origin)
            && let Some(hop) = hops.next()
        {
            origin = hop;
        }
        origin.to_canonical()
    }

    /// Whether it is time to tell the operator that a proxy seems to be missing from the list.
    pub(super) fn should_warn(&self, peer: IpAddr, headers: &HeaderMap, now: Instant) -> bool {
        let is_forwarded = || {
            [FORWARDED_FOR, "forwarded", "x-real-ip"].iter().any(|name| headers.contains_key(*name))
        };
        if self.trusts(peer) || !is_forwarded() {
            return false;
        }
        let mut warned_at = self.warned_at.lock().expect("no holder panics");
        let is_due = warned_at.is_none_or(|at| now - at >= BETWEEN_WARNINGS);
        if is_due {
            *warned_at = Some(now);
        }
        is_due
    }

    pub(crate) fn trusts(&self, address: IpAddr) -> bool {
        self.trusted.iter().any(|range| range.contains(&address.to_canonical()))
    }
}

/// Some proxies add the port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxies() -> Proxies {
        Proxies::new(vec!["10.0.0.0/8".parse().unwrap()])
    }

    fn forwarded(lines: &[&str]) -> HeaderMap {
        let mut headers = HeaderMap::new();
        for line in lines {
            headers.append(FORWARDED_FOR, line.parse().unwrap());
        }
        headers
    }

    #[test]
    fn only_hops_that_a_trusted_proxy_wrote_are_believed() {
        let origin = |peer: &str, lines: &[&str]| {
            proxies().origin(peer.parse().unwrap(), &forwarded(lines)).to_string()
        };
        assert_eq!(origin("192.0.2.1", &["198.51.100.1"]), "192.0.2.1");
        assert_eq!(origin("10.0.0.1", &["198.51.100.1, 192.0.2.1"]), "192.0.2.1");
        assert_eq!(
            origin("::ffff:10.0.0.1", &["198.51.100.1", "192.0.2.1:443, 10.0.0.2"]),
            "192.0.2.1"
        );
        assert_eq!(origin("10.0.0.1", &["198.51.100.1, junk"]), "10.0.0.1");
    }

    #[test]
    fn an_untrusted_proxy_is_reported_once_an_hour() {
        let (proxies, start) = (proxies(), Instant::now());
        let warns = |peer: &str, lines: &[&str], after| {
            proxies.should_warn(peer.parse().unwrap(), &forwarded(lines), start + after)
        };
        assert!(!warns("10.0.0.1", &["198.51.100.1"], Duration::ZERO));
        assert!(!warns("192.0.2.1", &[], Duration::ZERO));
        assert!(warns("192.0.2.1", &["198.51.100.1"], Duration::ZERO));
        assert!(!warns("192.0.2.1", &["198.51.100.1"], BETWEEN_WARNINGS / 2));
        assert!(warns("192.0.2.1", &["198.51.100.1"], BETWEEN_WARNINGS));
    }
}
