//! Credentials and addresses. Only their hashes can be stored, and neither can be printed.

use std::net::IpAddr;

use hmac::{Hmac, KeyInit, Mac};
use offsetbench_report::credential;
use sha2::{Digest, Sha256};
use uuid::Uuid;

/// A machine's key or a run's delete token, as the client sent it.
pub(crate) struct Credential(String);

#[derive(Clone)]
pub(crate) struct CredentialHash([u8; 32]);

impl CredentialHash {
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl Credential {
    pub(crate) const RULE: &str = credential::RULE;

    pub(crate) fn parse(text: &str) -> Option<Self> {
        credential::is_well_formed(text).then(|| Self(text.into()))
    }

    /// Credentials are random, so a plain hash is enough.
    pub(crate) fn hash(&self) -> CredentialHash {
        CredentialHash(Sha256::digest(&self.0).into())
    }

    /// Derived, so that a repeated upload gets the same token without its being stored.
    pub(crate) fn delete_token(&self, run: Uuid) -> Self {
        Self(hex::encode(&keyed_hash(self.0.as_bytes(), &[b"delete", run.as_bytes()])[..20]))
    }

    pub(crate) fn reveal(self) -> String {
        self.0
    }
}

/// A keyed hash of an IPv4 /24 or an IPv6 /48.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Network(pub(crate) i64);

pub(crate) struct NetworkSecret(pub(crate) Vec<u8>);

impl NetworkSecret {
    /// The network that has one vote, and one share of the server.
    pub(crate) fn voter(&self, address: IpAddr) -> Network {
        self.network("vote", address)
    }

    /// Hashes for different `purpose`s cannot be matched with each other.
    pub(crate) fn network(&self, purpose: &str, address: IpAddr) -> Network {
        let prefix = match address.to_canonical() {
            IpAddr::V4(address) => address.octets()[..3].to_vec(),
            IpAddr::V6(address) => address.octets()[..6].to_vec(),
        };
        self.network_named(purpose, &prefix)
    }

    /// All runs that are imported from one source have one vote.
    pub(crate) fn voter_for_source(&self, source: &str) -> Network {
        self.network_named("source", source.to_lowercase().as_bytes())
    }

    /// Stands for the key of an imported machine. No credential has this hash.
    pub(crate) fn key_of_imported(&self, source: &str, machine: Uuid) -> CredentialHash {
        let source = source.to_lowercase();
        CredentialHash(keyed_hash(&self.0, &[b"import\0", machine.as_bytes(), source.as_bytes()]))
    }

    /// Tells sites apart, and is the same in every backup of one.
    pub(crate) fn site_id(&self) -> String {
        hex::encode(&keyed_hash(&self.0, &[b"site"])[..8])
    }

    fn network_named(&self, purpose: &str, name: &[u8]) -> Network {
        let hash = keyed_hash(&self.0, &[purpose.as_bytes(), b"\0", name]);
        Network(i64::from_le_bytes(*hash.first_chunk().expect("a hash has 32 bytes")))
    }
}

fn keyed_hash(key: &[u8], parts: &[&[u8]]) -> [u8; 32] {
    let mut mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    parts.iter().for_each(|part| mac.update(part));
    mac.finalize().into_bytes().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_is_a_slash_24_or_a_slash_48() {
        let network =
            |address: &str| NetworkSecret(vec![1]).network("vote", address.parse().unwrap()).0;
        assert_eq!(network("192.0.2.1"), network("::ffff:192.0.2.200"));
        assert_ne!(network("192.0.2.1"), network("192.0.3.1"));
        assert_eq!(network("2001:db8:1::1"), network("2001:db8:1:ffff::2"));
        assert_ne!(network("2001:db8:1::1"), network("2001:db8:2::1"));
        assert_ne!(
            network("192.0.2.1"),
            NetworkSecret(vec![2]).network("vote", [192, 0, 2, 1].into()).0
        );
    }
}
