//! How a campaign treats each language. A library's header costs seconds in every compile, which
//! changes what is worth doing.

use wavesmith_generator::syntax::Language;
use wavesmith_toolchain::{FpModel, Host, Lang};

/// The kernel language that `lang` compiles.
pub fn language(lang: Lang) -> Language {
    match lang {
        Lang::Hip => Language::Hip,
        Lang::HipApi => Language::HipApi,
        Lang::Sycl => Language::Sycl,
    }
}

/// Whether starting a compile costs far more than a small kernel does.
pub fn has_costly_header(lang: Lang) -> bool {
    lang != Lang::Hip
}

/// Enough kernels to a file that starting the compiler is a small part of its time, and few enough
/// that one which crashes it wastes little.
pub fn batch_size(lang: Lang) -> u64 {
    match lang {
        Lang::Hip => 32,
        Lang::HipApi => 48,
        Lang::Sycl => 96,
    }
}

/// The hosts to try unless the user chooses. HIP's headers for Linux do not compile for Windows.
pub fn usual_hosts(lang: Lang) -> &'static [Host] {
    if lang == Lang::HipApi { &[Host::Linux] } else { &[Host::Linux, Host::Windows] }
}

/// The floating-point models that it has.
pub fn fp_models(lang: Lang) -> &'static [FpModel] {
    if lang == Lang::Sycl { &[FpModel::Precise, FpModel::Fast] } else { &[FpModel::Precise] }
}
