//! Real cudarc on a device of the driver double.

use cuda_double::{Call, Device, Driver, Function, Launch, Limits};
use cudarc::driver::{CudaContext, CudaFunction, CudaModule, CudaStream};
use cudarc::nvrtc::Ptx;
use libloading::Library;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError};

/// Where Cargo has built the double, as a dependency of this crate.
pub fn double_path() -> PathBuf {
    crate::profile_dir().join("deps").join(libloading::library_filename("cuda_double"))
}

/// Loads the double, once. From then on it is what cudarc finds.
pub fn load_double(path: &Path) -> &'static Driver {
    static DRIVER: OnceLock<&Driver> = OnceLock::new();
    DRIVER.get_or_init(|| {
        // SAFETY: the library has no initialiser, and was compiled together with the types used here.
        unsafe {
            let library = Box::leak(Box::new(Library::new(path).expect("the double is built")));
            library.get::<fn() -> &'static Driver>("cuda_double").expect("its entry point")()
        }
    })
}

/// The same for a copy of the double that lacks these calls, as an older driver does.
pub fn load_double_without(symbols: &[&str]) {
    let mut library = std::fs::read(double_path()).expect("the double is built");
    for symbol in symbols {
        let places =
            Vec::from_iter((0..library.len()).filter(|&at| library[at..].starts_with(symbol.as_bytes())));
        places.into_iter().for_each(|at| library[at] = b'x');
    }
    let path = crate::profile_dir().join(format!("without-{}.so", symbols[0]));
    std::fs::write(&path, library).expect("a new file");
    load_double(&path);
}

/// A device that only one test uses, with a module and a stream.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Rig {
    pub context: Arc<CudaContext>,
    pub module: Arc<CudaModule>,
    pub stream: Arc<CudaStream>,
}

impl Rig {
    /// A device of this capability with 82 SMs, whose module has these kernels.
    pub fn new(cc: &str, functions: impl IntoIterator<Item = Function>) -> Rig {
        let mut device = Device::new(Limits::of(cc), 82);
        device.functions.extend(functions);
        Rig::of(device)
    }

    /// The same with one kernel, `k`, which has no parameters until `change` gives it some.
    pub fn with_kernel(cc: &str, change: impl FnOnce(&mut Function)) -> Rig {
        let mut function = Function::new("k", &[]);
        change(&mut function);
        Rig::new(cc, [function])
    }

    /// Plugs in any device.
    pub fn of(device: Device) -> Rig {
        let ordinal = with_devices(|devices| {
            devices.push(device);
            devices.len() - 1
        });
        let context = CudaContext::new(ordinal).expect("a context");
        let module = context.load_module(Ptx::from_src(".version 7.0 .target sm_35")).expect("a module");
        Rig { stream: context.default_stream(), module, context }
    }

    /// A kernel of the module.
    pub fn function(&self, name: &str) -> CudaFunction {
        self.module.load_function(name).expect("a kernel of the rig")
    }

    /// Reads or changes the device.
    pub fn device<T>(&self, then: impl FnOnce(&mut Device) -> T) -> T {
        with_devices(|devices| then(&mut devices[self.context.ordinal()]))
    }

    /// The calls that `action` makes.
    pub fn calls<T>(&self, action: impl FnOnce() -> T) -> (T, Vec<Call>) {
        let before = self.device(|device| device.calls.len());
        (action(), self.device(|device| device.calls[before..].to_vec()))
    }

    /// The one launch that `action` makes.
    #[track_caller]
    pub fn launch(&self, action: impl FnOnce() -> Result<(), launch_config::Error>) -> Launch {
        let (result, calls) = self.calls(action);
        result.expect("the launch passes");
        let mut launches = Vec::from_iter(calls.into_iter().filter_map(|call| call.launch));
        assert_eq!(launches.len(), 1, "{launches:?}");
        launches.remove(0)
    }

    /// The message of the error that `action` returns, before it makes any call.
    #[track_caller]
    pub fn refusal(&self, action: impl FnOnce() -> Result<(), launch_config::Error>) -> String {
        let (result, calls) = self.calls(action);
        assert_eq!(calls, []);
        result.expect_err("the launch is refused").to_string()
    }

    /// Drops the rig, and returns how many of the driver's objects are still alive.
    pub fn leaks(self) -> usize {
        let ordinal = self.context.ordinal();
        drop(self);
        with_devices(|devices| devices[ordinal].alive())
    }
}

fn with_devices<T>(then: impl FnOnce(&mut Vec<Device>) -> T) -> T {
    then(&mut load_double(&double_path()).devices.lock().unwrap_or_else(PoisonError::into_inner))
}
