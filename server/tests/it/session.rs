//! A database session that stays open, so that a test can hold a lock against the server.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use crate::harness::Site;

/// Its locks go when it is dropped.
pub(crate) struct Session(Child);

impl Session {
    /// Returns once `statement` has run, in a transaction that is left open.
    pub(crate) fn holding(site: &Site, statement: &str) -> Self {
        let mut psql = Command::new("psql");
        psql.args(["-XqAt", "-v", "ON_ERROR_STOP=1", &site.database_url]);
        let mut psql = psql.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        writeln!(psql.stdin.as_ref().unwrap(), "BEGIN; {statement}; SELECT 'held';").unwrap();
        let mut lines = BufReader::new(psql.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "held"), "{statement}");
        Self(psql)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.0.wait().unwrap();
    }
}
