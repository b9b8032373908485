//! The known findings and cases are embedded in the binary, so a change to them must rebuild it.

fn main() {
    println!("cargo::rerun-if-changed=known");
    println!("cargo::rerun-if-changed=cases");
}
