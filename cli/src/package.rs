//! The packages that a command is about, found as Cargo finds them, and their sources.

use cargo_metadata::MetadataCommand;
use clap::Args;
use launch_config_kernel_info::internal::{FILE_NAME, Settings, TABLE};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Args)]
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
    target_dir: PathBuf,
}

const EXAMPLE: &str = "cc = [\"8.0\", \"8.6\"]\nsources = [\"kernels/*.cu\"]";

impl Manifest {
    /// Those that have settings: the package that the manifest is of, or at a workspace's root all its members.
    pub fn packages(&self) -> Result<Vec<Package>, String> {
        let mut command = MetadataCommand::new();
        self.manifest_path.iter().for_each(|path| _ = command.manifest_path(path));
        let metadata = command.no_deps().exec().map_err(|error| match error {
            cargo_metadata::Error::CargoMetadata { stderr } => {
                stderr.trim().trim_start_matches("error: ").to_owned()
            }
            error => format!("cannot run cargo: {error}"),
        })?;
        let start = resolved(self.manifest_path.as_deref().unwrap_or(Path::new(".")));
        let dir_of = |package: &cargo_metadata::Package| {
            resolved(&package.manifest_path.as_std_path().with_file_name(""))
        };
        let workspace = resolved(metadata.workspace_root.as_std_path());
        let nearest = metadata
            .packages
            .iter()
            .map(dir_of)
            .filter(|dir| start.starts_with(dir) && *dir != workspace)
            .max();

        let mut packages = Vec::new();
        for package in metadata
            .packages
            .iter()
            .filter(|package| nearest.as_ref().is_none_or(|dir| *dir == dir_of(package)))
        {
            let in_manifest = |error: String| format!("in `{}`: {error}", package.manifest_path);
            let manifest =
                std::fs::read(&package.manifest_path).map_err(|error| in_manifest(error.to_string()))?;
            packages.extend(Settings::read(&manifest).map_err(in_manifest)?.map(|settings| Package {
                dir: dir_of(package),
                workspace: workspace.clone(),
                settings,
                dependencies: package.dependencies.clone(),
                target_dir: resolved(metadata.target_directory.as_std_path()),
            }));
        }
        if packages.is_empty() {
            return Err(format!(
                "there are no settings; add this to the `Cargo.toml` of the package that has the kernels:\n\n{TABLE}\n{EXAMPLE}"
            ));
        }
        Ok(packages)
    }
}

/// A path that does not exist stays as it is. Windows' verbatim prefix is dropped, since nvcc does not take it.
pub fn resolved(path: &Path) -> PathBuf {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    real.to_str().and_then(|text| text.strip_prefix(r"\\?\")).map_or(real.clone(), PathBuf::from)
}

impl Package {
    pub fn lock_path(&self) -> PathBuf {
        self.dir.join(FILE_NAME)
    }

    /// A path as the lock has it.
    pub fn relative(&self, path: &Path) -> Result<String, String> {
        let relative = pathdiff::diff_paths(path, &self.dir).unwrap_or_else(|| path.into());
        let parts = relative
            .components()
            .filter(|part| part.as_os_str() != ".")
            .map(|part| part.as_os_str().to_str());
        Ok(parts
            .collect::<Option<Vec<_>>>()
            .ok_or_else(|| format!("`{}` is not Unicode", path.display()))?
            .join("/"))
    }

    /// In the order of the lock.
    pub fn sources(&self) -> Result<BTreeSet<String>, String> {
        let mut sources = BTreeSet::new();
        match &self.settings.sources {
            Some(globs) => globs.iter().try_for_each(|glob| self.add_matches(glob, &mut sources))?,
            None => self.add_every_cu(&self.dir, &mut sources)?,
        }
        if let Some(unknown) = self.settings.by_source.keys().find(|path| !sources.contains(*path)) {
            return Err(format!("`{unknown}` has settings of its own, but is not among the `sources`"));
        } else if let Some(source) =
            sources.iter().find(|source| self.settings.options(source).ccs.is_empty())
        {
            return Err(format!("`{source}` has no target; add `cc = [\"8.6\"]` under `{TABLE}`"));
        } else if sources.is_empty() {
            return Err(format!(
                "`{}` has no `.cu` file; list the files as `sources` under `{TABLE}`",
                self.dir.display()
            ));
        }
        Ok(sources)
    }

    fn add_matches(&self, glob: &str, sources: &mut BTreeSet<String>) -> Result<(), String> {
        // A file's own name may have brackets in it.
        let pattern = if self.dir.join(glob).is_file() { glob::Pattern::escape(glob) } else { glob.into() };
        let pattern = format!("{}/{pattern}", glob::Pattern::escape(&self.dir.to_string_lossy()));
        let paths = glob::glob(&pattern)
            .map_err(|error| format!("`{glob}` in `sources` is no glob: {}", error.msg))?;
        let mut paths = paths.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
        paths.retain(|path| {
            path.is_file() && path.extension().is_some_and(|kind| kind == "cu" || kind == "ptx")
        });
        if paths.is_empty() {
            return Err(format!("`{glob}` in `sources` matches no `.cu` or `.ptx` file"));
        }
        paths.iter().try_for_each(|path| self.relative(path).map(|path| _ = sources.insert(path)))
    }

    /// As Cargo does for a package, this leaves out hidden folders, the target folder and other packages.
    fn add_every_cu(&self, dir: &Path, sources: &mut BTreeSet<String>) -> Result<(), String> {
        let unreadable = |error| format!("cannot read `{}`: {error}", dir.display());
        for entry in dir.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let (path, is_hidden) = (entry.path(), entry.file_name().to_string_lossy().starts_with('.'));
            let is_foreign = || {
                path == self.target_dir
                    || ["Cargo.toml", "CACHEDIR.TAG"].iter().any(|name| path.join(name).exists())
            };
            if entry.file_type().map_err(unreadable)?.is_dir() && !is_hidden && !is_foreign() {
                self.add_every_cu(&path, sources)?;
            } else if !is_hidden && path.is_file() && path.extension().is_some_and(|kind| kind == "cu") {
                sources.insert(self.relative(&path)?);
            }
        }
        Ok(())
    }
}
