//! The connection between `check` and its sampler, which carries one message a line, as JSON.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct Line(BufReader<UnixStream>);

impl Line {
    pub(crate) fn new(stream: UnixStream) -> Self {
        Self(BufReader::new(stream))
    }

    pub(crate) fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let line = serde_json::to_string(message)? + "\n";
        self.0.get_mut().write_all(line.as_bytes())
    }

    pub(crate) fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        self.0.get_ref().set_read_timeout(None)?;
        let mut line = String::new();
        if self.0.read_line(&mut line)? == 0 {
            return Err(io::Error::other("the sampler has ended unexpectedly"));
        }
        Ok(serde_json::from_str(&line)?)
    }

    /// Gives `None` if no message begins in time.
    pub(crate) fn receive_within<T: DeserializeOwned>(
        &mut self,
        patience: Duration,
    ) -> io::Result<Option<T>> {
        // A timeout of zero would mean none.
        self.0.get_ref().set_read_timeout(Some(patience.max(Duration::from_micros(1))))?;
        match self.0.fill_buf() {
            Ok(_) => self.receive().map(Some),
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}
