//! The HTTP client's settings: time limits, proxy and trusted roots.

use std::env;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy, ProxyProtocol};

use super::{forward_proxy, proxy};
use crate::server_url::ServerUrl;

const USUAL_PATIENCE: Duration = Duration::from_secs(20);

pub(super) fn for_server(server: &ServerUrl, patience: Duration) -> Result<Agent> {
    let proxy = proxy::for_server(server)?;
    let protocol = proxy.as_ref().map(Proxy::protocol);
    let needs_roots = server.is_https() || protocol == Some(ProxyProtocol::Https);
    let config = Agent::config_builder()
        .user_agent(concat!("offsetbench/", env!("CARGO_PKG_VERSION")))
        // Whether a key may follow a redirect is for the caller to decide.
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_resolve(Some(patience / 3))
        .timeout_connect(Some(patience / 2))
        .timeout_global(Some(patience))
        .tls_config(tls(needs_roots)?);
    let speaks_http = matches!(protocol, Some(ProxyProtocol::Http | ProxyProtocol::Https));
    Ok(match proxy {
        Some(proxy) if speaks_http && !server.is_https() => {
            forward_proxy::agent(config.proxy(None).max_idle_connections(0).build(), proxy)
        }
        tunnel_or_none => config.proxy(tunnel_or_none).build().into(),
    })
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// How long to wait for each answer.
pub(super) fn patience() -> Result<Duration> {
    let Some(seconds) = variable("OFFSETBENCH_TIMEOUT") else { return Ok(USUAL_PATIENCE) };
    match seconds.parse::<u16>() {
        Ok(seconds @ 1..) => Ok(Duration::from_secs(seconds.into())),
        _ => bail!("OFFSETBENCH_TIMEOUT must be a number of seconds"),
    }
}

fn tls(needs_roots: bool) -> Result<TlsConfig> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but keeps the client small"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
    if needs_roots {
        tls = tls.root_certs(roots()?);
    }
    Ok(tls.build())
}

/// `SSL_CERT_FILE`, else the system's store, else the bundled roots.
fn roots() -> Result<RootCerts> {
    let found = rustls_native_certs::load_native_certs();
    if found.certs.is_empty() {
        if let Some(file) = variable("SSL_CERT_FILE") {
            bail!("SSL_CERT_FILE names {file}, which holds no readable certificate");
        }
        return Ok(RootCerts::WebPki);
    }
    Ok(found.certs.iter().map(|der| Certificate::from_der(der).to_owned()).into())
}
