//! Once a library with this soname is loaded, cudarc's `dlopen("libcuda.so")` finds it. The file has
//! another name, so that nothing loads it by accident.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcuda.so");
    }
}
