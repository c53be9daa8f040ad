//! Calls NVRTC, which makes machine code with no GPU and no driver. The signatures follow `nvrtc.h`.

use super::job::{Failure, Job, Output, PRELUDE_FOR_TYPES, Program};
use super::unit::TEXT_NAME;
use super::{find, headers};
use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs;
use std::path::Path;

/// `NVRTC_ERROR_COMPILATION`.
const MISTAKE_IN_THE_CODE: c_int = 6;

/// `nvrtcProgram`.
type Handle = *mut c_void;
type Strings = *const *const c_char;

pub struct Nvrtc {
    library: Library,
    /// NVRTC loads this by name, and would not find it in a folder that the loader does not search.
    _builtins: Option<Library>,
    pub program: Program,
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
        let (library, mut major, mut minor) = (open(&path)?, 0, 0);
        call!(library, "nvrtcVersion"(&mut major => *mut c_int, &mut minor => *mut c_int))?;
        let _builtins = open(&find::nvrtc_builtins(&path, major, minor)).ok();
        Ok(Nvrtc {
            library,
            _builtins,
            program: Program { path, version: format!("{major}.{minor}"), includes },
        })
    }

    /// Relative paths start at the current folder.
    pub fn compile(&self, job: &Job<'_>) -> Result<Output, Failure> {
        let (unit, prelude) = (job.unit, if job.is_for_types() { PRELUDE_FOR_TYPES } else { "" });
        let (name, text) = match &unit.text {
            Some(text) => (TEXT_NAME, text.code.clone().into_bytes()),
            None => (unit.path.as_str(), fs::read(&unit.path)?),
        };
        // A C string in Rust may be written with its own NUL.
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
        let source = CString::new([prelude.as_bytes(), text.strip_suffix(b"\0").unwrap_or(text)].concat());
        let nul = "error: a NUL cannot be given to NVRTC; is the file UTF-16?";
        let source = source.map_err(|_| Failure { printed: nul.into(), is_in_the_code: true })?;

        // NVRTC does not know the toolkit's headers by itself.
        let folders = self.program.includes.iter().cloned().chain(unit.folder());
        let options = job
            .flags(&self.program.version)
            .into_iter()
            .chain(folders.map(|dir| format!("-I{}", dir.display())));
        let options = options.chain(job.is_for_types().then(|| "-G".into())).map(CString::new);
        let options = options.collect::<Result<Vec<_>, _>>().map_err(|_| "a flag has a NUL in it")?;

        let (mut program, c_name, none) = (std::ptr::null_mut(), CString::new(name)?, std::ptr::null());
        call!(self.library, "nvrtcCreateProgram"(&mut program => *mut Handle, source.as_ptr() => *const c_char, c_name.as_ptr() => *const c_char, 0 => c_int, none => Strings, none => Strings))?;
        let built = self.build(program, &options);
        call!(self.library, "nvrtcDestroyProgram"(&mut program => *mut Handle))?;
        let (cubin, ptx) = built.map_err(|it| Failure { printed: unit.located(&it.printed, name), ..it })?;
        Ok(Output { cubin, ptx, headers: headers::included(unit).headers })
    }

    /// The cubin and the PTX.
    fn build(&self, program: Handle, options: &[CString]) -> Result<(Vec<u8>, Vec<u8>), Failure> {
        macro_rules! fetch {
            ($size:literal, $get:literal) => {{
                let mut size = 0;
                call!(self.library, $size(program => Handle, &mut size => *mut usize))?;
                let mut bytes = vec![0; size];
                if size > 0 {
                    call!(self.library, $get(program => Handle, bytes.as_mut_ptr() => *mut u8))?;
                }
                bytes
            }};
        }
        let pointers = Vec::from_iter(options.iter().map(|option| option.as_ptr()));
        let code = call!(self.library, "nvrtcCompileProgram"(program => Handle, pointers.len() as c_int => c_int, pointers.as_ptr() => Strings))?;
        if code == 0 {
            return Ok((
                fetch!("nvrtcGetCUBINSize", "nvrtcGetCUBIN"),
                fetch!("nvrtcGetPTXSize", "nvrtcGetPTX"),
            ));
        }
        let log = fetch!("nvrtcGetProgramLogSize", "nvrtcGetProgramLog");
        let printed = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
        Err(match code {
            MISTAKE_IN_THE_CODE => Failure { printed: printed.into(), is_in_the_code: true },
            _ => format!("{printed}(NVRTC's error {code})").into(),
        })
    }
}
