//! What was checked, when, and on which CPU.

use std::ffi::OsString;

use jiff::Timestamp;
use offsetbench_report::cpu::Cpu;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use offsetbench_measure::calibration;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckSubject {
    /// Its name, then its arguments.
    #[serde(serialize_with = "as_text", deserialize_with = "from_text")]
    Command(Vec<OsString>),
    Pids(Vec<i32>),
    Host {
        cpus: usize,
        seconds: f64,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checked {
    pub subject: CheckSubject,
    /// When the sampling ended.
    pub at: Timestamp,
    pub cpu: CpuName,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CpuName {
    pub slug: String,
    pub brand: Option<String>,
}

impl Checked {
    pub(super) fn just_now(subject: CheckSubject) -> Self {
        let Cpu { signature, brand, .. } = Cpu::decode(&calibration::cpu_facts());
        let at = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        Self { subject, at, cpu: CpuName { slug: signature.to_string(), brand } }
    }
}

fn as_text<S: Serializer>(words: &[OsString], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(words.iter().map(|word| word.to_string_lossy()))
}

fn from_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<OsString>, D::Error> {
    Ok(Vec::<String>::deserialize(deserializer)?.into_iter().map(OsString::from).collect())
}
