//! Cures as they are written in each of the places where a program gets its environment.

use super::shell::appending_export;
use crate::analysis::{Analysis, CureSetting};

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
            Self::Systemd => "For a service: run systemctl edit NAME, add this, and restart it:",
            Self::Dockerfile => "In a Dockerfile:",
            Self::DockerRun => "When you start a container:",
            Self::TunablesConf => {
                "For every program, from glibc 2.44: in /etc/tunables.conf, and then run ldconfig:"
            }
        }
    }

    /// One setting for `settings` that share a variable, since a second would replace the first.
    /// `None` if they cannot be set there. No setting holds a character that needs quotes.
    pub fn of(self, settings: &[CureSetting]) -> Option<String> {
        let variable = settings.first()?.variable();
        let value = Vec::from_iter(settings.iter().map(|setting| setting.value())).join(":");
        Some(match self {
            Self::Shell => appending_export(variable, &value),
            Self::Systemd => format!("[Service]\nEnvironment={variable}={value}"),
            Self::Dockerfile => format!("ENV {variable}={value}"),
            Self::DockerRun => format!("docker run -e {variable}={value} IMAGE"),
            Self::TunablesConf if settings.contains(&CureSetting::Jemalloc) => return None,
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
