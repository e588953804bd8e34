//! What tools call the parts of a signature.

use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Label {
    /// The firmware's own numbering, which says nothing about the signature.
    FirmwareFamily,
    /// "CPU family", as `lscpu` and `/proc/cpuinfo` say.
    CpuFamily,
    /// Alone, the word also names the product line of a board or a disk.
    Family,
    Model,
    Stepping,
    /// libcpuid and CPU-Z print the base fields as "family" and "model", and the whole numbers
    /// under these labels.
    WholeFamily,
    WholeModel,
    /// The extended fields of CPUID as they are, which the base fields must be combined with.
    ExtendedFamily,
    ExtendedModel,
    /// EAX of CPUID's leaf 1.
    Eax,
}

/// The translations are those of util-linux.
const SPELLINGS: [(Label, &str); 10] = [
    (Label::FirmwareFamily, "BIOS CPU family"),
    (
        Label::CpuFamily,
        "CPU family, Prozessorfamilie, Famille de processeur, Familia de CPU, Familia do CPU, \
         Família da CPU, CPU familia, CPU-familie, CPU-familj, Familija CPU-a, Keluarga CPU, \
         Rodina CPU, Rodzina CPU, İşlemci ailesi, Họ CPU, Семейство ЦПУ, Сімейство процесорів, \
         CPU ファミリー, CPU 系列, CPU 家族",
    ),
    (Label::Family, "family, fam, family ID"),
    (
        Label::Model,
        "Model, model ID, Modell, Modèle, Modelo, Modeloa, Malli, Mô hình, Модель, モデル, 型号, 型號",
    ),
    (
        Label::Stepping,
        "Stepping, stepping ID, Stepping-a, Step, Révision, Revisión, Passos, Modelserie, Stegning, \
         Wersja, Adımlama, Bước, Степпинг, Модифікація, ステッピング, 步进, 製程",
    ),
    (Label::WholeFamily, "ext family"),
    (Label::WholeModel, "ext model"),
    (Label::ExtendedFamily, "extended family, extended family ID"),
    (Label::ExtendedModel, "extended model, extended model ID"),
    (Label::Eax, "CPUID, sig, signature, ProcessorId, AuthenticAMD Id, GenuineIntel Id"),
];

/// No folded label is longer, in bytes.
const LONGEST: usize = 64;

/// Looks labels up without allocating for each.
#[derive(Default)]
pub(super) struct LabelReader {
    folded: String,
}

impl LabelReader {
    pub(super) fn read(&mut self, text: &str) -> Option<Label> {
        static LABELS: LazyLock<HashMap<String, Label>> = LazyLock::new(labels);
        LABELS.get(self.fold(text)).copied()
    }

    /// The letters alone, in lower case. That drops quoting, spacing and line numbers.
    fn fold(&mut self, text: &str) -> &str {
        self.folded.clear();
        for letter in text.chars().filter(|c| c.is_alphabetic()) {
            match letter {
                'A'..='z' => self.folded.push(letter.to_ascii_lowercase()),
                _ => self.folded.extend(letter.to_lowercase()),
            }
            if self.folded.len() > LONGEST {
                break;
            }
        }
        &self.folded
    }
}

fn labels() -> HashMap<String, Label> {
    let mut reader = LabelReader::default();
    let mut labels = HashMap::new();
    for (label, spellings) in SPELLINGS {
        for spelling in spellings.split(", ") {
            labels.insert(reader.fold(spelling).to_owned(), label);
            // In a legacy encoding, a label has lost its accented letters by now.
            let unaccented = reader.fold(&spelling.replace(|c: char| !c.is_ascii(), "")).to_owned();
            if unaccented.len() > "cpu".len() {
                labels.insert(unaccented, label);
            }
        }
    }
    labels
}
