//! A cohort's advice on glibc's thresholds, in words.

mod csv;
mod mail;
mod page;

pub(super) use self::csv::sheet;

fn machines_on_networks(machines: usize, networks: usize) -> String {
    crate::cohort::Support { machines, networks }.to_string()
}
