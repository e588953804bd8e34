//! What tools call the parts of a signature.

use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum FieldLabel {
    Vendor,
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
const SPELLINGS: [(FieldLabel, &str); 10] = [
    (
        FieldLabel::Vendor,
        "Vendor ID, Anbieterkennung, Identifiant constructeur, ID de fabricante, ID do fabricante, \
         ID de fornecedor, ID producenta, ID výrobce, ID proizvođača, Leverandør-id, Producent-ID, \
         Tillverkar-ID, Sağlayıcı Kimliği, ID производителя, ID прроизводителя, \
         Ідентифікатор виробника, ベンダー ID, 厂商 ID, 供應商識別號",
    ),
    (
        FieldLabel::CpuFamily,
        "CPU family, Prozessorfamilie, Famille de processeur, Familia de CPU, Familia do CPU, \
         Família da CPU, CPU familia, CPU-familie, CPU-familj, Familija CPU-a, Keluarga CPU, \
         Rodina CPU, Rodzina CPU, İşlemci ailesi, Họ CPU, Семейство ЦПУ, Сімейство процесорів, \
         CPU ファミリー, CPU 系列, CPU 家族",
    ),
    (FieldLabel::Family, "family, fam, family ID"),
    (
        FieldLabel::Model,
        "Model, model ID, Modell, Modèle, Modelo, Modeloa, Malli, Mô hình, Модель, モデル, 型号, 型號",
    ),
    (
        FieldLabel::Stepping,
        "Stepping, stepping ID, Stepping-a, Step, Révision, Revisión, Passos, Modelserie, Stegning, \
         Wersja, Adımlama, Bước, Степпинг, Модифікація, ステッピング, 步进, 製程",
    ),
    (FieldLabel::WholeFamily, "ext family"),
    (FieldLabel::WholeModel, "ext model"),
    (FieldLabel::ExtendedFamily, "extended family, extended family ID"),
    (FieldLabel::ExtendedModel, "extended model, extended model ID"),
    (FieldLabel::Eax, "CPUID, sig, signature, ProcessorId, AuthenticAMD Id, GenuineIntel Id"),
];

/// No folded label is longer, in bytes.
const LONGEST: usize = 64;

/// Looks labels up without allocating for each.
#[derive(Default)]
pub(super) struct LabelReader {
    folded: String,
}

impl LabelReader {
    pub(super) fn read(&mut self, text: &str) -> Option<FieldLabel> {
        static LABELS: LazyLock<HashMap<String, FieldLabel>> = LazyLock::new(labels);
        LABELS.get(self.fold(text)).copied()
    }

    /// The letters alone, in lower case. That drops quoting, spacing and line numbers.
    pub(super) fn fold(&mut self, text: &str) -> &str {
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

fn labels() -> HashMap<String, FieldLabel> {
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
