//! The packages that a command is about, found as Cargo finds them.

use cargo_metadata::{Error::CargoMetadata, MetadataCommand};
use launch_config_kernel_info::internal::{FILE_NAME, Settings, TABLE, hash_file, normal, read_lints};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use walkdir::{DirEntry, WalkDir};

#[derive(clap::Args)]
pub struct Manifest {
    /// The Cargo.toml of a package or a workspace [default: the nearest]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
}

pub struct Package {
    /// The folder of its `Cargo.toml`, with links resolved.
    pub dir: PathBuf,
    pub workspace: PathBuf,
    pub settings: Settings,
    pub dependencies: Vec<cargo_metadata::Dependency>,
    pub target_dir: PathBuf,
}

const ADD_THIS: &str = "add this to the `Cargo.toml` of the package that has the kernels";
const EXAMPLE: &str = "cc = [\"8.0\", \"8.6\"]\nsources = [\"kernels/*.cu\"]";

impl Manifest {
    /// Those that have settings: the package that the manifest is of, or at a workspace's root all its members.
    pub fn packages(&self) -> Result<Vec<Package>, String> {
        let mut command = MetadataCommand::new();
        self.manifest_path.iter().for_each(|path| _ = command.manifest_path(path));
        let metadata = command.no_deps().exec().map_err(|error| match error {
            CargoMetadata { stderr } => stderr.trim().trim_start_matches("error: ").to_owned(),
            error => format!("cannot run cargo: {error}"),
        })?;
        let start = resolved(self.manifest_path.as_deref().unwrap_or(Path::new(".")));
        let workspace = resolved(metadata.workspace_root.as_std_path());
        let dirs =
            metadata.packages.iter().map(|it| resolved(&it.manifest_path.as_std_path().with_file_name("")));
        let nearest = dirs.clone().filter(|dir| start.starts_with(dir) && *dir != workspace).max();
        let mut packages = Vec::new();
        for (dir, package) in dirs.zip(&metadata.packages) {
            if nearest.as_ref().is_some_and(|nearest| *nearest != dir) {
                continue;
            }
            let in_manifest = |error: String| format!("in `{}`: {error}", package.manifest_path);
            let manifest = std::fs::read(&package.manifest_path).map_err(|it| in_manifest(it.to_string()))?;
            let settings = read_lints(&manifest).and(Settings::read(&manifest)).map_err(in_manifest)?;
            packages.extend(settings.map(|settings| Package {
                dir,
                workspace: workspace.clone(),
                settings,
                dependencies: package.dependencies.clone(),
                target_dir: resolved(metadata.target_directory.as_std_path()),
            }));
        }
        if packages.is_empty() {
            return Err(format!("there are no settings; {ADD_THIS}:\n\n{TABLE}\n{EXAMPLE}"));
        }
        Ok(packages)
    }
}

/// With links resolved. A path that does not exist stays as it is.
pub fn resolved(path: &Path) -> PathBuf {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    real.to_str().map_or(real.clone(), |text| without_verbatim_prefix(text).into())
}

/// Windows puts this prefix on a resolved path, and nvcc does not take it.
fn without_verbatim_prefix(path: &str) -> String {
    match path.strip_prefix(r"\\?\UNC\") {
        Some(share) => format!(r"\\{share}"),
        None => path.strip_prefix(r"\\?\").unwrap_or(path).into(),
    }
}

impl Package {
    /// Its files with this extension. As Cargo does, this leaves out hidden folders, the target folder, other
    /// packages and what git ignores.
    pub fn files_of_kind(&self, kind: &str) -> Result<BTreeSet<String>, String> {
        let (ignored, mut files) = (self.ignored_by_git(), BTreeSet::new());
        let is_own = |entry: &DirEntry| {
            let (path, is_hidden) = (entry.path(), entry.file_name().to_string_lossy().starts_with('.'));
            let is_marked = || ["Cargo.toml", "CACHEDIR.TAG"].iter().any(|name| path.join(name).exists());
            let is_apart = entry.file_type().is_dir() && is_marked();
            !(is_hidden || path == self.target_dir || ignored.contains(path) || is_apart)
        };
        for entry in WalkDir::new(&self.dir).min_depth(1).into_iter().filter_entry(is_own) {
            let path = entry.map_err(|error| error.to_string())?.into_path();
            if path.extension().is_some_and(|own| own == kind) && path.is_file() {
                files.insert(self.relative(&path)?);
            }
        }
        Ok(files)
    }

    /// Files and whole folders. There are none without git, or where it ignores the package itself.
    fn ignored_by_git(&self) -> BTreeSet<PathBuf> {
        let mut git = Command::new("git");
        git.args(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
        let printed = git.current_dir(&self.dir).output().map(|output| output.stdout).unwrap_or_default();
        let printed = String::from_utf8_lossy(&printed);
        let paths = BTreeSet::from_iter(printed.split_terminator('\0').map(|path| self.dir.join(path)));
        if paths.contains(&self.dir.join("Cargo.toml")) { BTreeSet::new() } else { paths }
    }

    /// NVRTC runs in this process, and looks for relative paths from the current folder. So does the rest of `prepare`.
    pub fn enter(&self) -> Result<(), String> {
        std::env::set_current_dir(&self.dir)
            .map_err(|error| format!("cannot enter `{}`: {error}", self.dir.display()))
    }

    pub fn hash(&self, file: &str) -> Result<String, String> {
        hash_file(&self.dir.join(file)).map_err(|error| format!("cannot read `{file}`: {error}"))
    }

    pub fn lock_path(&self) -> PathBuf {
        self.dir.join(FILE_NAME)
    }

    /// A path as the lock has it. It goes through the links that it is written with, since `cargo package` puts a
    /// copy of the file in a link's place.
    pub fn relative(&self, path: &Path) -> Result<String, String> {
        let written = self.dir.join(path);
        let plain = normal(&written);
        // A `..` after a link to a folder leads elsewhere than it reads.
        let plain = if resolved(&plain) == resolved(&written) { plain } else { resolved(&written) };
        let relative = pathdiff::diff_paths(&plain, &self.dir).unwrap_or(plain);
        let text = relative.to_str().ok_or_else(|| format!("`{}` is not Unicode", path.display()))?;
        Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
    }
}

#[test]
fn a_resolved_windows_path_stays_absolute() {
    assert_eq!(without_verbatim_prefix(r"\\?\UNC\server\share\k.cu"), r"\\server\share\k.cu");
    assert_eq!(without_verbatim_prefix(r"\\?\C:\k.cu"), r"C:\k.cu");
}
