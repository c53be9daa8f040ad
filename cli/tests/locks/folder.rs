//! A package in a temporary folder, and the command run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures").join(name)
}

/// A folder whose name has a space and an accent.
pub struct Folder(pub TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::Builder::new().prefix("my café ").tempdir().unwrap())
    }

    pub fn package(settings: &str) -> Folder {
        let folder = Folder::new();
        folder.add_package(".", settings);
        folder
    }

    pub fn add_package(&self, dir: &str, settings: &str) {
        let table = if settings.is_empty() { "" } else { "[package.metadata.launch-config]" };
        self.write(
            &format!("{dir}/Cargo.toml"),
            &format!(
                "[package]\nname = \"p{}\"\nedition = \"2024\"\n{table}\n{settings}",
                dir.replace('.', "")
            ),
        );
        self.write(&format!("{dir}/src/lib.rs"), "");
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "{path} has no {old}");
        self.write(path, &self.read(path).replacen(old, new, 1));
    }

    pub fn link(&self, path: &str, target: &str) {
        _ = fs::remove_file(self.0.path().join(path));
        std::os::unix::fs::symlink(target, self.0.path().join(path)).unwrap();
    }

    pub fn lock(&self) -> String {
        self.read("launch-config.lock")
    }

    /// It has a target folder of its own.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_launch-config"));
        command
            .args(args.split(' '))
            .current_dir(self.0.path())
            .env("NO_COLOR", "1")
            .env_remove("CARGO_TARGET_DIR");
        command
    }

    /// The exit code, and all that it prints.
    pub fn run_with(&self, args: &str, env: &[(&str, &str)]) -> (i32, String) {
        let output = self.command(args).envs(env.iter().copied()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    #[track_caller]
    pub fn expect(&self, args: &str, code: i32, words: &str) -> String {
        let (actual, printed) = self.run_with(args, &[]);
        assert!(actual == code && printed.contains(words), "`{args}` exits with {actual}:\n{printed}");
        printed
    }

    /// Writes a shell script, and returns its path.
    pub fn program(&self, path: &str, script: &str) -> String {
        use std::os::unix::fs::PermissionsExt;

        self.write(path, &format!("#!/bin/sh\n{script}\n"));
        let path = self.0.path().join(path);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path.to_str().unwrap().into()
    }

    /// An nvcc that tells its version, and does this when it is to compile.
    pub fn nvcc(&self, path: &str, action: &str) -> String {
        self.program(path, &format!("[ \"$1\" = --version ] && echo 'release 1.0, V1.0.0' && exit\n{action}"))
    }
}

pub const KERNEL: &str = "extern \"C\" __global__ void fill(float *y, int n) { y[n] = 1; }\n";
