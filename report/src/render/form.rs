//! A remedy as it is written in each of the places where a program gets its environment.

use super::shell::appending_export;
use crate::analysis::{Analysis, Remedy};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Shell,
    Systemd,
    Dockerfile,
    DockerRun,
    TunablesConf,
}

impl Form {
    pub const ALL: &[Self] =
        &[Self::Shell, Self::Systemd, Self::Dockerfile, Self::DockerRun, Self::TunablesConf];

    /// Where the text goes, as a sentence to stand above it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Shell => "In a shell, where it adds to what is set already:",
            Self::Systemd => "For a service, in `systemctl edit NAME`, and then restart it:",
            Self::Dockerfile => "In a Dockerfile:",
            Self::DockerRun => "When you start a container:",
            Self::TunablesConf => {
                "For every program, from glibc 2.44: in /etc/tunables.conf, and then run ldconfig:"
            }
        }
    }

    /// `None` for a remedy that cannot be set there. No remedy holds a character that needs quotes.
    pub fn of(self, remedy: Remedy) -> Option<String> {
        let (variable, value) = (remedy.variable(), remedy.value());
        Some(match self {
            Self::Shell => appending_export(variable, value),
            Self::Systemd => format!("[Service]\nEnvironment={variable}={value}"),
            Self::Dockerfile => format!("ENV {variable}={value}"),
            Self::DockerRun => format!("docker run -e {variable}={value} IMAGE"),
            Self::TunablesConf if remedy == Remedy::Jemalloc => return None,
            // That file takes one tunable a line.
            Self::TunablesConf => value.replace(':', "\n"),
        })
    }
}

/// The site's page on what to do, with this run's own cure in every form.
pub fn fix_path(analysis: &Analysis<'_>) -> String {
    match analysis.cure {
        Some(cure) => format!("/fix?cure={}", cure.tunable.key()),
        None => "/fix".to_owned(),
    }
}
