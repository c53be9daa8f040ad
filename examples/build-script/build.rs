//! Compiles the kernel into one fatbin: machine code for each target, and PTX for the GPUs to come.

use std::error::Error;
use std::path::Path;
use std::process::Command;

/// A `.ptx` file for compute_75 works here as well.
const SOURCE: &str = "src/scale.cu";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let status = Command::new("nvcc")
        .args(["-fatbin", "-arch=compute_75", "-code=sm_75,sm_86,sm_90,compute_75", SOURCE, "-o"])
        .arg(Path::new(&std::env::var("OUT_DIR")?).join("kernels.fatbin"))
        .status()
        .map_err(|error| format!("cannot run nvcc: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("nvcc failed on {SOURCE}").into()) }
}
