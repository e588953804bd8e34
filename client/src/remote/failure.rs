//! Why a request failed, and whether to try it again.

use std::fmt;
use std::io::ErrorKind;
use std::time::Duration;

use offsetbench_report::Text;
use ureq::Timeout;

use crate::server_url::ServerUrl;

const ATTEMPTS: u32 = 4;
/// Asked to wait longer than this, the client gives up and says so.
pub(super) const LONGEST_PAUSE: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub(crate) struct Failure {
    pub(super) cause: String,
    /// The server may have acted on the request all the same.
    pub(crate) maybe_done: bool,
    pub(super) retry: Retry,
}

#[derive(Debug)]
pub(super) enum Retry {
    /// Not even another day: the run's id is deleted or taken.
    Futile,
    /// Not until somebody has changed something.
    NotNow,
    /// The key or the token is not this run's.
    WithOtherCredential,
    /// The site has moved for good.
    At(ServerUrl),
    Soon,
    After(Duration),
}

impl Failure {
    /// Whether the same request can never succeed.
    pub(crate) fn is_final(&self) -> bool {
        matches!(self.retry, Retry::Futile)
    }

    pub(crate) fn is_wrong_credential(&self) -> bool {
        matches!(self.retry, Retry::WithOtherCredential)
    }

    /// The address to which the server redirected this very request permanently.
    pub(crate) fn moved_to(&self) -> Option<&ServerUrl> {
        match &self.retry {
            Retry::At(server) => Some(server),
            _ => None,
        }
    }

    /// How long to wait after this `attempt`, counted from 1, or `None` to give up.
    pub(super) fn pause_after(&self, attempt: u32, first_pause: Duration) -> Option<Duration> {
        if attempt >= ATTEMPTS {
            return None;
        }
        // The jitter keeps clients that failed together from coming back together.
        let jitter = 1.0 + fastrand::f64() / 2.0;
        let back_off = (first_pause * 2u32.pow(attempt - 1)).mul_f64(jitter);
        match self.retry {
            Retry::Soon => Some(back_off),
            Retry::After(asked) if asked <= LONGEST_PAUSE => Some(asked.max(back_off)),
            Retry::After(_)
            | Retry::NotNow
            | Retry::Futile
            | Retry::WithOtherCredential
            | Retry::At(_) => None,
        }
    }

    /// A request that got no answer.
    pub(super) fn in_transport(error: &ureq::Error, server: &ServerUrl) -> Self {
        if let Some(rustls::Error::InvalidCertificate(why)) = tls_error(error) {
            let why = Text::lossy(&why.to_string());
            let cause = format!(
                "the certificate of {server} is not trusted ({why}); SSL_CERT_FILE can name its CA"
            );
            return Self { cause, maybe_done: false, retry: Retry::NotNow };
        }
        let never_sent = came_before_sending(error);
        let what = if never_sent { "cannot reach" } else { "no answer from" };
        let cause = format!("{what} {server} ({})", Text::lossy(&error.to_string()));
        Self { cause, maybe_done: !never_sent, retry: Retry::Soon }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Failure {}

fn tls_error(error: &ureq::Error) -> Option<&rustls::Error> {
    match error {
        ureq::Error::Io(error) => error.get_ref()?.downcast_ref(),
        ureq::Error::Rustls(error) => Some(error),
        _ => None,
    }
}

fn came_before_sending(error: &ureq::Error) -> bool {
    use ErrorKind::{ConnectionRefused, HostUnreachable, NetworkUnreachable};
    use ureq::Error::{ConnectProxyFailed, ConnectionFailed, HostNotFound, Io, Tls};
    match error {
        HostNotFound | ConnectionFailed | ConnectProxyFailed(_) | Tls(_) => true,
        ureq::Error::Timeout(stage) => matches!(stage, Timeout::Resolve | Timeout::Connect),
        Io(error) => {
            // The standard library gives a failed name lookup no kind of its own.
            let is_lookup = error.to_string().contains("lookup address");
            is_lookup
                || matches!(error.kind(), ConnectionRefused | HostUnreachable | NetworkUnreachable)
        }
        _ => false,
    }
}
