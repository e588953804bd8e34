//! What the operator has decided, apart from the flags and variables that said so.

mod operator;
pub(crate) mod patience;
mod public_url;
mod site;

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use ipnet::IpNet;

pub(crate) use self::operator::{Contact, Operator, OperatorName, WebAddress};
pub(crate) use self::public_url::PublicUrl;
pub(crate) use self::site::Site;

/// How the site is served.
pub(crate) struct Config {
    pub(crate) listen: SocketAddr,
    /// `None` means the address that the server listens on.
    pub(crate) public_url: Option<PublicUrl>,
    /// Whether the installer may use plain HTTP beyond loopback.
    pub(crate) allow_http: bool,
    /// `None` means the folder of the server's executable.
    pub(crate) client_dir: Option<PathBuf>,
    /// The peers whose `X-Forwarded-For` is believed.
    pub(crate) trusted_proxies: Vec<IpNet>,
    /// For each network. Zero means no limit.
    pub(crate) uploads_per_hour: u32,
    pub(crate) operator: Operator,
    /// `None` means that no metrics are served.
    pub(crate) metrics_listen: Option<SocketAddr>,
    /// Whether to import the project's own runs.
    pub(crate) reference_runs: bool,
}

impl Config {
    /// A public site that listens on loopback must be behind a proxy.
    pub(crate) fn check_proxy(&self) -> Result<()> {
        let is_public = self.public_url.as_ref().is_some_and(|url| !url.is_loopback());
        let address = self.listen.ip();
        ensure!(
            !(is_public && address.is_loopback() && self.trusted_proxies.is_empty()),
            "this public site listens on loopback, so its visitors arrive through a proxy and would \
             all count as one network with one vote. Have the proxy send X-Forwarded-For, and pass \
             --trusted-proxy {address}"
        );
        Ok(())
    }
}
