//! Finds NVIDIA's compilers where CUDA users expect them to be found.

use crate::package::resolved;
use std::collections::BTreeSet;
use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

const LIBRARY_FOLDERS: [&str; 5] = ["lib64", "lib", "bin", "bin/x64", "bin/x86_64"];
const INSTALL: &str = "
  = help: install the CUDA toolkit, or NVIDIA's pip packages; no GPU is needed
  = help: for those, run `python3 -m venv .venv` and `. .venv/bin/activate` (on Windows, `.venv\\Scripts\\activate`), and keep that environment active
  = help: then run `pip install nvidia-cuda-nvcc nvidia-cuda-nvrtc nvidia-cuda-runtime nvidia-cuda-cccl`";

/// The order is cudaforge's. bindgen_cuda looks only on the path.
pub fn nvcc() -> Result<PathBuf, String> {
    let places = "`NVCC`, the path, `CUDA_HOME`, `CUDA_PATH` or pip's packages";
    match env::var_os("NVCC").filter(|named| !named.is_empty()) {
        Some(named) => {
            on_the_path(&named).ok_or(format!("`NVCC` is `{}`, which is no program", named.display()))
        }
        None => program("nvcc").ok_or(format!("cannot find nvcc in {places}{INSTALL}")),
    }
}

/// The one in the toolkit of `compiler` comes first, since it can read whatever PTX that makes.
pub fn ptxas(compiler: &Path) -> Result<PathBuf, String> {
    let mut own = root_of(compiler).into_iter().flat_map(|root| [root.with_file_name("cuda_nvcc"), root]);
    own.find_map(|root| in_toolkit(&root, "ptxas")).or_else(|| program("ptxas")).ok_or(format!(
        "cannot find ptxas, which gives the figures of PTX; NVRTC cannot assemble PTX by itself{INSTALL}\n  = help: for CUDA 12, ptxas is in `nvidia-cuda-nvcc-cu12`\n  = help: if you load a cubin, set `ptx = false`"
    ))
}

fn program(name: &str) -> Option<PathBuf> {
    let in_a_toolkit = || named_toolkits().chain(other_toolkits()).find_map(|root| in_toolkit(&root, name));
    on_the_path(name.as_ref()).or_else(in_a_toolkit)
}

fn on_the_path(name: &OsStr) -> Option<PathBuf> {
    std::path::absolute(which::which(name).ok()?).ok()
}

fn in_toolkit(root: &Path, name: &str) -> Option<PathBuf> {
    Some(resolved(root).join(format!("bin/{name}{EXE_SUFFIX}"))).filter(|path| path.is_file())
}

/// The library, and the folders of the toolkit's headers.
pub fn nvrtc() -> Result<(PathBuf, Vec<PathBuf>), String> {
    let nvcc_root = nvcc().ok().and_then(|nvcc| root_of(&nvcc));
    let near =
        env::var_os("NVCC").and(nvcc_root.clone()).into_iter().chain(named_toolkits()).chain(nvcc_root);
    let (near, far) = (Vec::from_iter(near), other_toolkits());
    let inside = |root: &PathBuf| LIBRARY_FOLDERS.map(|dir| root.join(dir));
    let lists = ["LD_LIBRARY_PATH", "PATH"].map(|name| env::var_os(name).unwrap_or_default());
    let folders = near.iter().flat_map(inside).chain(lists.iter().flat_map(env::split_paths));
    let system = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH).into();
    let library = folders.chain(far.iter().flat_map(inside)).chain([system]).find_map(|dir| nvrtc_in(&dir));
    let places = "`CUDA_HOME`, `CUDA_PATH`, the library path or pip's packages";
    let library = library.ok_or(format!("cannot find NVRTC in {places}{INSTALL}"))?;
    Ok((resolved(&library), includes(root_of(&library).into_iter().chain(near).chain(far))))
}

/// The folders of the first toolkit that has headers. pip spreads CUDA 12 over a folder for each package.
fn includes(roots: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut roots = roots.flat_map(|root| [resolved(&root), resolved(&root).with_file_name("cuda_runtime")]);
    let Some(root) = roots.find(|root| root.join("include/cuda_fp16.h").is_file()) else { return Vec::new() };
    let mut folders = vec![root.join("include/cccl"), root.join("include")];
    if root.ends_with("cuda_runtime") {
        folders
            .extend(["cuda_nvcc/include", "cuda_cccl/include"].map(|dir| root.with_file_name("").join(dir)));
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
    let ask =
        |python| Command::new(python).args(["-c", PROGRAM]).output().ok().filter(|it| it.status.success());
    let printed = ask("python3").or_else(|| ask("python")).map(|output| output.stdout).unwrap_or_default();
    let packages = |dir: &str| files_in(dir.as_ref());
    String::from_utf8_lossy(&printed).lines().flat_map(packages).chain(["/usr/local/cuda".into()]).collect()
}

fn nvrtc_in(dir: &Path) -> Option<PathBuf> {
    let is_it = |name: &str| {
        name.starts_with("libnvrtc.so") || (name.starts_with("nvrtc64_") && name.ends_with("_0.dll"))
    };
    files_in(dir).into_iter().rfind(|path| path.file_name().and_then(OsStr::to_str).is_some_and(is_it))
}

/// A folder that cannot be read has none.
pub fn files_in(dir: &Path) -> BTreeSet<PathBuf> {
    dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
