//! Runs ptxas as a driver would: with a target, and no other option.

use super::find;
use super::job::{self, Failure};
use launch_config_arch::Cc;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Ptxas {
    pub program: PathBuf,
    pub version: String,
}

impl Ptxas {
    /// `compiler` is the program or library that makes the PTX.
    pub fn find(compiler: &Path) -> Result<Ptxas, String> {
        let program = find::ptxas(compiler)?;
        Ok(Ptxas { version: job::version_of(&program)?, program })
    }

    pub fn assemble(&self, ptx: &[u8], cc: Cc, scratch: &Path) -> Result<Vec<u8>, Failure> {
        fs::write(scratch.join("shipped.ptx"), ptx.strip_suffix(b"\0").unwrap_or(ptx))?;
        let mut command = Command::new(&self.program);
        job::run(
            command.current_dir(scratch).args([
                &job::arch("sm", cc, &self.version),
                "shipped.ptx",
                "-o",
                "shipped.cubin",
            ]),
            scratch,
        )?;
        Ok(fs::read(scratch.join("shipped.cubin"))?)
    }
}
