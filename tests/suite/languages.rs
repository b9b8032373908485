//! HIP with its real headers, and the combinations of compiler and language that are refused.

use crate::common::{campaign, check, folder, wavesmith};

#[test]
fn a_language_without_its_compiler_is_refused() {
    let refused = |options| campaign(options, folder().path());
    refused("--lang sycl").assert_refused(&["needs DPC++", "dpcpp@2025.3.2"]);
    refused("--lang SYCL --compiler clang@23").assert_refused(&["clang@23 does not compile SYCL"]);
    refused("--fp-model fast --compiler clang@23").assert_refused(&["only SYCL has a fast"]);
    refused("--compiler dpcpp@2019").assert_refused(&["not a known release", "2025.1.0"]);
    refused("--libspirv no-such.bc").assert_refused(&["--libspirv", "No such file"]);
}

#[test]
fn a_rocm_without_headers_is_refused() {
    let empty = folder();
    let line = "run --lang hip-api --compiler clang@23 --out";
    let ended = wavesmith(line, &[empty.path(), "--rocm-path".as_ref(), empty.path()]);
    ended.assert_refused(&["libamdhip64-dev", "--rocm-path"]);
}

#[test]
fn generate_prints_each_language_with_its_header() {
    for (lang, header) in [("sycl", "<sycl/sycl.hpp>"), ("hip-api", "<hip/hip_runtime.h>")] {
        assert!(
            wavesmith(&format!("generate --seed 1 --lang {lang}"), &[]).stdout.contains(header)
        );
    }
}

#[test]
#[ignore = "slow tier: needs Debian's HIP headers"]
fn headers_that_do_not_compile_are_refused_with_the_reason() {
    let refused = |options| campaign(&format!("--lang hip-api {options}"), folder().path());
    refused("--compiler clang@19 --host windows").assert_refused(&["error", "--host linux"]);
    refused("--compiler clang@23").assert_refused(&["error", "suits these headers"]);
}

#[test]
#[ignore = "slow tier: needs Debian's HIP headers"]
fn a_campaign_through_the_headers_is_conclusive() {
    let options =
        "--lang hip-api --compiler clang@19 --seed 1 --kernels 96 --arch gfx90a --no-reduce";
    let ended = campaign(options, folder().path());
    let summary = ended.json();
    assert_eq!(summary["checked"], 192);
    assert!(summary["inconclusive"].as_u64().is_some_and(|it| it <= 4), "{ended:#?}");
    // The header's `atomicMin` of a float writes nothing if the word is already as small.
    let is_unmatched = |it: &serde_json::Value| it["reason"].to_string().contains("not be matched");
    assert!(summary["inconclusive_reasons"].as_array().unwrap().iter().all(is_unmatched));
    let is_atomic_fault =
        |it: &serde_json::Value| it["class"] == "wrong" && it["oracle"] == "fp-atomics";
    assert!(!ended.findings().iter().any(is_atomic_fault), "{ended:#?}");
}

#[test]
#[ignore = "slow tier: needs Debian's HIP headers"]
fn check_takes_ordinary_hip() {
    let folder = folder();
    let file = folder.path().join("sum.hip");
    let source = "#include <hip/hip_runtime.h>
        __global__ void sum(const unsigned* in, unsigned* out) {
          unsigned total = in[threadIdx.x];
          for (int by = 32; by > 0; by /= 2) total += __shfl_xor(total, by);
          if (threadIdx.x == 0) atomicAdd(out, total);
        }";
    std::fs::write(&file, source).unwrap();
    let ended = check("--compiler clang@19 --arch gfx90a", &file, None);
    assert!(ended.code == 0 && ended.stdout.contains("0 findings, 0 inconclusive"), "{ended:#?}");
}
