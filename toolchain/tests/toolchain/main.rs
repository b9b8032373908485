//! The crate through its public interface, on real compilers. Mocks only hang, die or misreport.

#![cfg(test)]

mod batches;
mod blame;
mod crashes;
mod limits;
mod probe;
mod steps;
mod store;

use std::path::{Path, PathBuf};
use std::{env, thread};

use wavesmith_toolchain::{Compiler, Config, Error, Host, Silent, Store, Unit};

const HARMLESS: &str = "out[t] = __hip_atomic_fetch_add(out + 64, in[t] / 7, 5, 4);";

/// Crashes the back end of clang 17 for a Windows host.
const BALLOT: &str = "out[t] = __builtin_amdgcn_ballot_w64(in[t] != 0);";

/// Makes clang 17 emit an integer comparison of floats.
const FLOAT_MAX: &str = "out[t] = __atomic_max_fetch((float*)out, (float)in[t], 0);";

/// Makes the atomic optimiser of clang 18 emit invalid IR, on which instruction selection crashes.
const BYTE_ADD: &str =
    "out[1 + t] = __hip_atomic_fetch_add((unsigned char*)out, (unsigned char)in[0], 0, 4);";

fn clang(major: u32) -> Compiler {
    compiler(format!("clang@{major}"))
}

/// Resolves `spec` with the user's store.
fn compiler(spec: impl AsRef<Path>) -> Compiler {
    resolve(Store::user().unwrap().dir(), spec).unwrap()
}

/// Resolves `spec` with a store in `dir`.
fn resolve(dir: &Path, spec: impl AsRef<Path>) -> Result<Compiler, Error> {
    Store::at(dir).resolve(&spec.as_ref().to_str().unwrap().parse()?, &Silent)
}

fn mock(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mocks").join(name)
}

fn unit(number: usize, body: &str) -> Unit {
    let name = format!("k{number}");
    let source = format!(
        "extern \"C\" __attribute__((global)) void {name}(const unsigned* in, unsigned* out) {{
           unsigned t = __builtin_amdgcn_workitem_id_x();
           {body}
         }}\n"
    );
    Unit { name, source }
}

fn kernel(body: &str) -> String {
    unit(0, body).source
}

fn windows() -> Config {
    Config { host: Host::Windows, ..Config::default() }
}

fn with_flags(flags: &str) -> Config {
    Config { flags: flags.split(' ').map(Into::into).collect(), ..Config::default() }
}

/// The calling test as a process of its own, in which [`child_dir`] gives `dir`.
fn this_test_as_child(dir: &Path) -> duct::Expression {
    let test = thread::current().name().unwrap().to_owned();
    duct::cmd!(env::current_exe().unwrap(), "--exact", test, "--include-ignored")
        .env("WAVESMITH_TEST_DIR", dir)
        .stdout_null()
}

fn child_dir() -> Option<PathBuf> {
    env::var_os("WAVESMITH_TEST_DIR").map(Into::into)
}
