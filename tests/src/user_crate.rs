//! A crate that depends on this one, and what the compiler says about it.

use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// A crate of its own workspace. All share one target folder, so that dependencies are built once.
#[derive(Debug)]
pub struct UserCrate {
    /// Its folder.
    pub dir: PathBuf,
    /// The folder that it is built in.
    pub target: PathBuf,
    /// The variables to build it with.
    pub env: Vec<(&'static str, String)>,
}

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    /// The line that it points at, from 1.
    pub line: usize,
    /// "error" or "warning".
    pub level: String,
    /// The text that it underlines, on that line.
    pub span: String,
    /// Its words, without what rustc puts before those of a const evaluation or a deprecation.
    pub message: String,
    /// As rustc prints it.
    pub rendered: String,
}

impl UserCrate {
    /// A library with this source, which depends on cudarc and on launch-config with `from-file`.
    pub fn new(name: &str, source: &str) -> UserCrate {
        let runtime = crate::root().join("runtime");
        UserCrate::with_dependencies(
            name,
            source,
            &format!("launch-config = {{ path = {runtime:?}, features = [\"from-file\"] }}"),
        )
    }

    /// The same with other dependencies beside cudarc.
    pub fn with_dependencies(name: &str, source: &str, dependencies: &str) -> UserCrate {
        let all = crate::profile_dir().join("user-crates");
        let user = UserCrate { dir: all.join(name), target: all.join("target"), env: Vec::new() };
        let cudarc = r#"cudarc = { version = "0.19.10", default-features = false, features = ["std", "driver", "nvrtc", "cuda-version-from-build-system", "fallback-latest", "fallback-dynamic-loading"] }"#;
        _ = fs::remove_dir_all(&user.dir);
        user.write("Cargo.toml", format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n{cudarc}\n{dependencies}\n"));
        user.write("Cargo.lock", fs::read(crate::root().join("Cargo.lock")).expect("the lock file"));
        user.write("src/lib.rs", source);
        user
    }

    /// Writes one of its files.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().expect("a folder")).expect("a new folder");
        fs::write(path, content).expect("a new file");
    }

    /// A command that runs in the crate, with none of this workspace's own settings for the macro.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.dir).env("CARGO_TARGET_DIR", &self.target);
        command.env_remove("LAUNCH_CONFIG_CC").env_remove("LAUNCH_CONFIG_LINTS").env_remove("OUT_DIR");
        command.env("CARGO_NET_OFFLINE", "true").env("CARGO_INCREMENTAL", "0").envs(self.env.iter().cloned());
        command
    }

    /// Runs `cargo check`, `build`, `clippy` or the like.
    pub fn cargo(&self, subcommand: &str) -> Vec<Diagnostic> {
        let output = self
            .command(env!("CARGO"))
            .args([subcommand, "--quiet", "--message-format=json"])
            .output()
            .expect("cargo runs");
        let messages = String::from_utf8_lossy(&output.stdout);
        let mut found = Vec::from_iter(
            messages.lines().filter_map(|line| Diagnostic::parse(&serde_json::from_str(line).ok()?)),
        );
        let has_errors = found.iter().any(|diagnostic| diagnostic.level == "error");
        assert_eq!(
            has_errors,
            !output.status.success(),
            "{}{messages}",
            String::from_utf8_lossy(&output.stderr)
        );
        found.sort();
        found
    }

    /// Makes Cargo take its source for changed.
    pub fn touch(&self) {
        self.write("src/lib.rs", fs::read(self.dir.join("src/lib.rs")).expect("its source"));
    }

    /// Checks it again, for a benchmark.
    pub fn recheck(&self) {
        self.touch();
        assert_eq!(self.headlines(), [""; 0]);
    }

    /// The most memory that checking it again takes. Needs GNU time.
    pub fn peak_mib(&self) -> f64 {
        self.touch();
        let output = self.command("time").args(["-f", "%M", env!("CARGO"), "check", "--quiet"]).output();
        let kib =
            String::from_utf8_lossy(&output.expect("GNU time is installed").stderr).trim().parse::<f64>();
        kib.expect("nothing else is printed") / 1024.0
    }

    /// Runs a program with this source, and returns what it prints.
    pub fn run(&self, main: &str) -> String {
        self.write("src/main.rs", main);
        let output = self.command(env!("CARGO")).args(["run", "--quiet"]).output().expect("cargo runs");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    /// The first line of each diagnostic of `cargo check`.
    pub fn headlines(&self) -> Vec<String> {
        self.cargo("check").iter().map(|diagnostic| diagnostic.headline().into()).collect()
    }
}

impl Diagnostic {
    fn parse(line: &Value) -> Option<Diagnostic> {
        let message = line.get("message").filter(|message| message["level"] != "note")?;
        let span = message["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
        let (text, words) = (&span["text"][0], message["message"].as_str()?);
        let column = |name: &str| text[name].as_u64().map_or(0, |column| column as usize - 1);
        let words = match words.strip_prefix("use of deprecated ") {
            Some(rest) => rest.split_once("`: ")?.1,
            None if words.ends_with("that must be used") => message["children"][0]["message"].as_str()?,
            None => words.trim_start_matches("evaluation panicked: "),
        };
        Some(Diagnostic {
            line: span["line_start"].as_u64()? as usize,
            level: message["level"].as_str()?.into(),
            span: text["text"]
                .as_str()
                .unwrap_or_default()
                .chars()
                .take(column("highlight_end"))
                .skip(column("highlight_start"))
                .collect(),
            message: words.into(),
            rendered: message["rendered"].as_str()?.into(),
        })
    }

    /// The first line of its message.
    pub fn headline(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}
