//! Finds NVIDIA's compilers where CUDA users expect them to be found.

use crate::package::resolved;
use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

const NO_GPU_NEEDED: &str = "no GPU is needed";

pub fn nvcc() -> Result<PathBuf, String> {
    if let Some(named) = env::var_os("NVCC").filter(|named| !named.is_empty()) {
        let found = which::which(&named)
            .map_err(|_| format!("`NVCC` is `{}`, which is no program", named.display()))?;
        return std::path::absolute(found).map_err(|error| error.to_string());
    }
    let in_toolkit = |root: PathBuf| {
        Some(resolved(&root).join(format!("bin/nvcc{EXE_SUFFIX}"))).filter(|path| path.is_file())
    };
    let found = named_toolkits().find_map(in_toolkit).or_else(|| which::which("nvcc").ok());
    found.or_else(|| other_toolkits().into_iter().find_map(in_toolkit)).ok_or_else(|| {
        format!(
            "cannot find nvcc in `NVCC`, `CUDA_PATH`, `CUDA_HOME`, the path or pip's packages\n  = help: install the CUDA toolkit, or run `pip install nvidia-cuda-nvcc nvidia-cuda-runtime nvidia-cuda-cccl`; {NO_GPU_NEEDED}"
        )
    })
}

/// The library, and the folders of the toolkit's headers.
pub fn nvrtc() -> Result<(PathBuf, Vec<PathBuf>), String> {
    let nvcc_root = nvcc().ok().and_then(|nvcc| root_of(&nvcc));
    let mut roots = Vec::from_iter(
        env::var_os("NVCC").and(nvcc_root.clone()).into_iter().chain(named_toolkits()).chain(nvcc_root),
    );
    let search_path = ["LD_LIBRARY_PATH", "PATH"].into_iter().filter_map(env::var_os);
    let search_path = Vec::from_iter(search_path.flat_map(|path| Vec::from_iter(env::split_paths(&path))));
    let in_roots = |roots: &[PathBuf]| {
        roots
            .iter()
            .flat_map(|root| ["lib64", "lib", "bin", "bin/x64"].map(|dir| root.join(dir)))
            .find_map(|dir| nvrtc_in(&dir))
    };
    let library =
        in_roots(&roots).or_else(|| search_path.iter().find_map(|dir| nvrtc_in(dir))).or_else(|| {
            roots.extend(other_toolkits());
            in_roots(&roots)
                .or_else(|| nvrtc_in(&Path::new("/usr/lib").join(format!("{}-linux-gnu", env::consts::ARCH))))
        });
    let library = library.ok_or_else(|| {
        format!(
            "cannot find NVRTC in `CUDA_PATH`, `CUDA_HOME`, the library path or pip's packages\n  = help: install the CUDA toolkit, or run `pip install nvidia-cuda-nvrtc nvidia-cuda-runtime nvidia-cuda-cccl`; {NO_GPU_NEEDED}"
        )
    })?;
    let mut includes = root_of(&library).into_iter().chain(roots).map(|root| resolved(&root).join("include"));
    let include = includes.find(|dir| dir.join("cuda_fp16.h").is_file());
    Ok((
        resolved(&library),
        include.into_iter().flat_map(|dir| [dir.join("cccl"), dir]).filter(|dir| dir.is_dir()).collect(),
    ))
}

/// The toolkit that has this program or library.
pub fn root_of(file: &Path) -> Option<PathBuf> {
    resolved(file).ancestors().nth(2).map(PathBuf::from)
}

fn named_toolkits() -> impl Iterator<Item = PathBuf> {
    ["CUDA_PATH", "CUDA_HOME"]
        .into_iter()
        .filter_map(env::var_os)
        .filter(|root| !root.is_empty())
        .map(PathBuf::from)
}

/// The folders of NVIDIA's pip packages, those of CUDA 13 first, and then the installer's default.
fn other_toolkits() -> Vec<PathBuf> {
    const PROGRAM: &str = "import sys, os\nfor p in sys.path: sys.stdout.buffer.write(os.path.join(p, 'nvidia').encode() + b'\\n')";
    let ask = |python| {
        Command::new(python).args(["-c", PROGRAM]).output().ok().filter(|output| output.status.success())
    };
    let printed =
        ["python3", "python"].into_iter().find_map(ask).map(|output| output.stdout).unwrap_or_default();
    let mut roots = Vec::new();
    for packages in String::from_utf8_lossy(&printed).lines().filter_map(|dir| Path::new(dir).read_dir().ok())
    {
        let mut own = Vec::from_iter(packages.flatten().map(|entry| entry.path()));
        own.sort();
        roots.extend(own);
    }
    roots.into_iter().chain(["/usr/local/cuda".into()]).collect()
}

fn nvrtc_in(dir: &Path) -> Option<PathBuf> {
    let is_it = |name: &str| {
        name.starts_with("libnvrtc.so") || (name.starts_with("nvrtc64_") && name.ends_with("_0.dll"))
    };
    let files = dir.read_dir().ok()?.flatten().filter(|entry| entry.file_name().to_str().is_some_and(is_it));
    files.map(|entry| entry.path()).max()
}
