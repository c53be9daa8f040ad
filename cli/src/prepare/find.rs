//! Finds NVIDIA's compilers where CUDA users expect them to be found.

use crate::package::resolved;
use std::collections::BTreeSet;
use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

const LIBRARY_FOLDERS: [&str; 5] = ["lib64", "lib", "bin", "bin/x64", "bin/x86_64"];
const NO_GPU_NEEDED: &str = "no GPU is needed";

/// The order is cudaforge's. bindgen_cuda looks only on the path.
pub fn nvcc() -> Result<PathBuf, String> {
    if let Some(named) = env::var_os("NVCC").filter(|named| !named.is_empty()) {
        let found = which::which(&named)
            .map_err(|_| format!("`NVCC` is `{}`, which is no program", named.display()))?;
        return std::path::absolute(found).map_err(|error| error.to_string());
    }
    program("nvcc").ok_or_else(|| {
        format!(
            "cannot find nvcc in `NVCC`, the path, `CUDA_HOME`, `CUDA_PATH` or pip's packages\n  = help: install the CUDA toolkit, or run `pip install nvidia-cuda-nvcc nvidia-cuda-runtime nvidia-cuda-cccl`; {NO_GPU_NEEDED}"
        )
    })
}

/// The one in the toolkit of `compiler` comes first, since it can read whatever PTX that makes.
pub fn ptxas(compiler: &Path) -> Result<PathBuf, String> {
    let mut own = root_of(compiler).into_iter().flat_map(|root| [root.with_file_name("cuda_nvcc"), root]);
    own.find_map(|root| in_toolkit(&root, "ptxas")).or_else(|| program("ptxas")).ok_or_else(|| {
        format!(
            "cannot find ptxas, which gives the figures of PTX; NVRTC cannot assemble PTX by itself\n  = help: install the CUDA toolkit, or run `pip install nvidia-cuda-nvcc` (for CUDA 12, `nvidia-cuda-nvcc-cu12`); {NO_GPU_NEEDED}\n  = help: if you load a cubin, set `ptx = false`"
        )
    })
}

fn program(name: &str) -> Option<PathBuf> {
    let on_the_path = which::which(name).ok().and_then(|found| std::path::absolute(found).ok());
    let found = on_the_path.or_else(|| named_toolkits().find_map(|root| in_toolkit(&root, name)));
    found.or_else(|| other_toolkits().iter().find_map(|root| in_toolkit(root, name)))
}

fn in_toolkit(root: &Path, name: &str) -> Option<PathBuf> {
    Some(resolved(root).join(format!("bin/{name}{EXE_SUFFIX}"))).filter(|path| path.is_file())
}

/// The library, and the folders of the toolkit's headers.
pub fn nvrtc() -> Result<(PathBuf, Vec<PathBuf>), String> {
    let nvcc_root = nvcc().ok().and_then(|nvcc| root_of(&nvcc));
    let mut roots = Vec::from_iter(
        env::var_os("NVCC").and(nvcc_root.clone()).into_iter().chain(named_toolkits()).chain(nvcc_root),
    );
    let search_path = ["LD_LIBRARY_PATH", "PATH"].into_iter().filter_map(env::var_os);
    let search_path = Vec::from_iter(search_path.flat_map(|path| Vec::from_iter(env::split_paths(&path))));
    let in_root = |root: &PathBuf| LIBRARY_FOLDERS.iter().find_map(|dir| nvrtc_in(&root.join(dir)));
    let in_roots = |roots: &[PathBuf]| roots.iter().find_map(in_root);
    let library =
        in_roots(&roots).or_else(|| search_path.iter().find_map(|dir| nvrtc_in(dir))).or_else(|| {
            roots.extend(other_toolkits());
            in_roots(&roots)
                .or_else(|| nvrtc_in(&Path::new("/usr/lib").join(format!("{}-linux-gnu", env::consts::ARCH))))
        });
    let library = library.ok_or_else(|| {
        format!(
            "cannot find NVRTC in `CUDA_HOME`, `CUDA_PATH`, the library path or pip's packages\n  = help: install the CUDA toolkit, or run `pip install nvidia-cuda-nvrtc nvidia-cuda-runtime nvidia-cuda-cccl`; {NO_GPU_NEEDED}"
        )
    })?;
    Ok((resolved(&library), includes(root_of(&library).into_iter().chain(roots))))
}

/// The folders of the first toolkit that has headers. pip spreads CUDA 12 over a folder for each package.
fn includes(roots: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut roots = roots.flat_map(|root| [resolved(&root), resolved(&root).with_file_name("cuda_runtime")]);
    let Some(root) = roots.find(|root| root.join("include/cuda_fp16.h").is_file()) else { return Vec::new() };
    let mut folders = vec![root.join("include/cccl"), root.join("include")];
    if root.ends_with("cuda_runtime") {
        folders
            .extend(["cuda_nvcc", "cuda_cccl"].map(|package| root.with_file_name(package).join("include")));
    }
    folders.retain(|dir| dir.is_dir());
    folders
}

/// The library that NVRTC of this version loads. A folder can have others, such as `libnvrtc-builtins.alt.so`.
pub fn nvrtc_builtins(library: &Path, major: i32, minor: i32) -> PathBuf {
    library.with_file_name(match cfg!(windows) {
        true => format!("nvrtc-builtins64_{major}{minor}.dll"),
        false => format!("libnvrtc-builtins.so.{major}.{minor}"),
    })
}

/// The toolkit that has this program or library.
pub fn root_of(file: &Path) -> Option<PathBuf> {
    let file = resolved(file);
    let is_in_a_subfolder =
        ["bin/x64", "bin/x86_64"].iter().any(|dir| file.with_file_name("").ends_with(dir));
    file.ancestors().nth(2 + usize::from(is_in_a_subfolder)).map(PathBuf::from)
}

fn named_toolkits() -> impl Iterator<Item = PathBuf> {
    let named = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os);
    named.filter(|root| !root.is_empty()).map(PathBuf::from)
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
        roots.extend(BTreeSet::from_iter(packages.flatten().map(|entry| entry.path())));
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
