//! Calls NVRTC, which makes machine code with no GPU and no driver. The signatures follow `nvrtc.h`.

use super::find;
use super::job::{Job, Output, PRELUDE_FOR_TYPES};
use crate::package::resolved;
use libloading::Library;
use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs;
use std::path::{Path, PathBuf};

type Program = *mut c_void;
type Strings = *const *const c_char;

pub struct Nvrtc {
    library: Library,
    /// NVRTC loads this by name, and would not find it in a folder that the loader does not search.
    _builtins: Option<Library>,
    /// Such as "nvrtc 13.5".
    pub version: String,
    /// The folders of the toolkit's headers, which NVRTC does not know by itself.
    pub includes: Vec<PathBuf>,
}

/// Calls a function of the library, and gives its `nvrtcResult`.
macro_rules! call {
    ($library:expr, $name:literal($($arg:expr => $type:ty),*)) => {{
        // SAFETY: each use has the signature that `nvrtc.h` declares, and passes pointers that outlive the call.
        unsafe { $library.get::<unsafe extern "C" fn($($type),*) -> c_int>($name).map(|function| function($($arg),*)) }
            .map_err(|_| format!("this NVRTC has no `{}`; it takes CUDA 11.1 or later", $name))
    }};
}

impl Nvrtc {
    pub fn find() -> Result<Nvrtc, String> {
        let (path, includes) = find::nvrtc()?;
        let open = |path: &Path| {
            // SAFETY: these are NVIDIA's libraries, whose initialisers have no conditions.
            unsafe { Library::new(path) }
                .map_err(|error| format!("cannot load `{}`: {error}", path.display()))
        };
        let beside = path.with_file_name("").read_dir().into_iter().flatten().flatten();
        let builtins =
            beside.map(|entry| entry.path()).filter(|path| path.to_string_lossy().contains("nvrtc-builtins"));
        let (_builtins, library) = (builtins.filter_map(|path| open(&path).ok()).next(), open(&path)?);
        let (mut major, mut minor) = (0, 0);
        call!(library, "nvrtcVersion"(&mut major => *mut c_int, &mut minor => *mut c_int))?;
        Ok(Nvrtc { library, _builtins, version: format!("nvrtc {major}.{minor}"), includes })
    }

    /// The error is what the compiler printed. Relative paths in the flags start at the current folder.
    pub fn compile(&self, job: &Job<'_>) -> Result<Output, String> {
        let path = job.dir.join(job.source);
        let text = fs::read(&path).map_err(|error| error.to_string())?;
        let prelude = if job.is_for_types { PRELUDE_FOR_TYPES } else { "" };
        let c_string = |bytes: Vec<u8>| {
            CString::new(bytes).map_err(|_| "a NUL cannot be given to NVRTC; is the file UTF-16?".to_owned())
        };
        let source = c_string(
            [prelude.as_bytes(), text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)].concat(),
        )?;

        let mut options = [vec![job.arch()], job.flags()].concat();
        let folders = self.includes.iter().cloned().chain([path.with_file_name("")]);
        options.extend(folders.map(|dir| format!("-I{}", dir.display())));
        options.extend(job.is_for_types.then(|| "-G".into()));
        let options =
            options.into_iter().map(|option| c_string(option.into())).collect::<Result<Vec<_>, _>>()?;

        let (mut program, name, none): (Program, _, Strings) =
            (std::ptr::null_mut(), c_string(job.source.into())?, std::ptr::null());
        call!(self.library, "nvrtcCreateProgram"(&mut program => *mut Program, source.as_ptr() => *const c_char, name.as_ptr() => *const c_char, 0 => c_int, none => Strings, none => Strings))?;
        let built = self.build(program, &options);
        call!(self.library, "nvrtcDestroyProgram"(&mut program => *mut Program))?;
        built.map(|output| Output { headers: included(&path, job), ..output })
    }

    fn build(&self, program: Program, options: &[CString]) -> Result<Output, String> {
        macro_rules! fetch {
            ($size:literal, $get:literal) => {{
                let mut size = 0;
                call!(self.library, $size(program => Program, &mut size => *mut usize))?;
                let mut bytes = vec![0; size];
                if size > 0 {
                    call!(self.library, $get(program => Program, bytes.as_mut_ptr() => *mut u8))?;
                }
                bytes
            }};
        }
        let pointers = Vec::from_iter(options.iter().map(|option| option.as_ptr()));
        match call!(self.library, "nvrtcCompileProgram"(program => Program, pointers.len() as c_int => c_int, pointers.as_ptr() => Strings))?
        {
            0 => Ok(Output {
                cubin: fetch!("nvrtcGetCUBINSize", "nvrtcGetCUBIN"),
                ptx: fetch!("nvrtcGetPTXSize", "nvrtcGetPTX"),
                headers: Vec::new(),
            }),
            code => {
                let log = fetch!("nvrtcGetProgramLogSize", "nvrtcGetProgramLog");
                Err(format!(
                    "{}(NVRTC's error {code})",
                    CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy()
                ))
            }
        }
    }
}

/// NVRTC does not tell what it has read, so this follows every `#include` line, whatever `#if` it is under.
fn included(source: &Path, job: &Job<'_>) -> Vec<PathBuf> {
    let values = |names: &'static [&str]| {
        let value = move |(index, flag): (usize, &String)| {
            let rest = names.iter().find_map(|name| flag.strip_prefix(name))?.trim_start_matches(['=', ' ']);
            Some(job.dir.join(if rest.is_empty() { job.flags.get(index + 1)? } else { rest }))
        };
        job.flags.iter().enumerate().filter_map(value)
    };
    let folders = Vec::from_iter(values(&["-I", "--include-path"]).chain([source.with_file_name("")]));
    let (mut found, mut to_read) =
        (BTreeSet::new(), Vec::from_iter(values(&["--pre-include", "-include"]).chain([source.into()])));
    while let Some(file) = to_read.pop().map(|file| resolved(&file)) {
        let Some(text) = fs::read(&file).ok().filter(|_| found.insert(file.clone())) else { continue };
        for line in String::from_utf8_lossy(&text).trim_start_matches('\u{feff}').lines() {
            let directive = line
                .trim_start()
                .strip_prefix('#')
                .and_then(|rest| rest.trim_start().strip_prefix("include"));
            let Some(name) = directive.and_then(|rest| rest.split(['"', '<', '>']).nth(1)) else { continue };
            let places = [file.with_file_name("")].into_iter().chain(folders.iter().cloned());
            to_read.extend(places.map(|dir| dir.join(name)).find(|path| path.is_file()));
        }
    }
    found.remove(&resolved(source));
    found.into_iter().collect()
}
