//! How the operator wants the site to be served: the flags and their variables.

mod operator;
pub(crate) mod patience;
mod public_url;
mod site;

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::BoolishValueParser;
use ipnet::IpNet;

pub(crate) use self::operator::Operator;
pub(crate) use self::public_url::PublicUrl;
pub(crate) use self::site::Site;

// A doc comment here would replace the first line of `--help`.
#[derive(Args)]
#[command(next_help_heading = "Serving")]
pub(crate) struct Config {
    /// The address and port to listen on
    #[arg(
        long,
        global = true,
        value_name = "ADDRESS",
        env = "OFFSETBENCH_LISTEN",
        default_value = "127.0.0.1:8080"
    )]
    pub(crate) listen: SocketAddr,
    /// The site's address in links and in the installer [default: from --listen]
    #[arg(long, global = true, value_name = "URL", env = "OFFSETBENCH_PUBLIC_URL")]
    pub(crate) public_url: Option<PublicUrl>,
    /// Let the installer use plain HTTP to an address other than loopback
    #[arg(long, global = true, env = "OFFSETBENCH_ALLOW_HTTP", value_parser = BoolishValueParser::new())]
    pub(crate) allow_http: bool,
    /// The folder with the client builds [default: this executable's]
    #[arg(long, global = true, value_name = "DIR", env = "OFFSETBENCH_CLIENT_DIR")]
    pub(crate) client_dir: Option<PathBuf>,
    /// Believe X-Forwarded-For from these peers; may be repeated
    #[arg(long, global = true, value_name = "CIDR", env = "OFFSETBENCH_TRUSTED_PROXY", value_delimiter = ',', value_parser = network)]
    pub(crate) trusted_proxy: Vec<IpNet>,
    /// For each network, and as many snapshots again; 0 means no limit
    #[arg(
        long,
        global = true,
        value_name = "N",
        env = "OFFSETBENCH_UPLOADS_PER_HOUR",
        default_value_t = 60
    )]
    pub(crate) uploads_per_hour: u32,
    #[command(flatten)]
    pub(crate) operator: Operator,
    /// Serve Prometheus metrics at /metrics on this address and port
    #[arg(long, global = true, value_name = "ADDRESS", env = "OFFSETBENCH_METRICS_LISTEN")]
    pub(crate) metrics_listen: Option<SocketAddr>,
    /// Import the project's own runs, so that a new site is not empty
    #[arg(long, global = true, env = "OFFSETBENCH_REFERENCE_RUNS", value_parser = BoolishValueParser::new())]
    pub(crate) reference_runs: bool,
    /// How long to wait for a request's headers; the other waits follow from it
    #[arg(long, global = true, value_name = "SECONDS", env = "OFFSETBENCH_PATIENCE", default_value_t = patience::USUAL_SECONDS, value_parser = clap::value_parser!(u64).range(1..=600))]
    pub(crate) patience: u64,
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let single = || text.trim().parse::<IpAddr>().map(IpNet::from);
    text.trim()
        .parse()
        .or_else(|_| single())
        .map_err(|_| "expected an address or a range such as 10.0.0.0/8")
}

impl Config {
    /// A public site that listens on loopback must be behind a proxy.
    pub(crate) fn check_proxy(&self) -> Result<()> {
        let is_public = self.public_url.as_ref().is_some_and(|url| !url.is_loopback());
        let address = self.listen.ip();
        ensure!(
            !(is_public && address.is_loopback() && self.trusted_proxy.is_empty()),
            "this public site listens on loopback, so its visitors arrive through a proxy and would \
             all count as one network with one vote. Have the proxy send X-Forwarded-For, and pass \
             --trusted-proxy {address}"
        );
        Ok(())
    }
}
