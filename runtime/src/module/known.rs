//! What is kept for each loaded module and function: the PTX, and what has been found out from it or from the driver.

use crate::Error;
use crate::driver::{handles, optional};
use cudarc::driver::{CudaFunction, CudaModule};
use launch_config_ptx::{dry_run, syntax};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::panic::UnwindSafe;
use std::sync::{Arc, LazyLock, Once, OnceLock, PoisonError, RwLock, Weak};

/// By the address of the `CudaModule`.
type Modules = BTreeMap<usize, Module>;

static MODULES: RwLock<Modules> = RwLock::new(BTreeMap::new());

struct Module {
    /// The driver reuses a function's handle once its module is unloaded. This lets the module unload, but keeps
    /// any other module from getting its address.
    alive: Weak<CudaModule>,
    code: Code,
    /// By the driver's handle.
    functions: BTreeMap<usize, Arc<Known>>,
}

/// A module's PTX, which is read when it is first needed; or why there is none.
type Code = Result<Arc<LazyLock<Parsed, Box<dyn FnOnce() -> Parsed + Send + UnwindSafe>>>, &'static str>;
type Parsed = Result<syntax::Module, syntax::Error>;

/// Keeps the PTX of a module that has just been loaded.
pub(crate) fn keep(module: &Arc<CudaModule>, ptx: Option<Cow<'static, str>>) {
    let code = ptx.map(|ptx| Arc::new(LazyLock::new(Box::new(|| syntax::Module::parse(ptx)) as _)));
    let mut modules = MODULES.write().unwrap_or_else(PoisonError::into_inner);
    entry(&mut modules, module, code.ok_or("its module is not PTX"));
}

/// Before it adds a module, it frees all that is kept for those that have been dropped.
fn entry<'a>(modules: &'a mut Modules, module: &Arc<CudaModule>, code: Code) -> &'a mut Module {
    let address = Arc::as_ptr(module).addr();
    if !modules.contains_key(&address) {
        modules.retain(|_, module| module.alive.strong_count() > 0);
    }
    let new = || Module { alive: Arc::downgrade(module), code, functions: BTreeMap::new() };
    modules.entry(address).or_insert_with(new)
}

/// One function. Each method that takes a `CudaFunction` must get the one that `of` was given, or a clone of it.
pub(crate) struct Known {
    code: Code,
    /// `load_function` sets it, for a driver that cannot name a function.
    pub(crate) name: OnceLock<Option<String>>,
    sizes: OnceLock<Option<Vec<usize>>>,
    kernel: OnceLock<Result<dry_run::Kernel, String>>,
    pub(crate) reported: Once,
}

impl Known {
    pub(crate) fn of(function: &CudaFunction) -> Arc<Known> {
        let new = |code| {
            let (name, sizes, kernel) = Default::default();
            Arc::new(Known { code, name, sizes, kernel, reported: Once::new() })
        };
        let Some((handle, module)) = handles::fields(function) else {
            return new(Err("this version of cudarc hides its module"));
        };
        let modules = MODULES.read().unwrap_or_else(PoisonError::into_inner);
        let functions = modules.get(&Arc::as_ptr(module).addr()).map(|module| &module.functions);
        if let Some(known) = functions.and_then(|functions| functions.get(&handle.addr())) {
            return known.clone();
        }
        drop(modules);
        let mut modules = MODULES.write().unwrap_or_else(PoisonError::into_inner);
        let module =
            entry(&mut modules, module, Err("cudarc loaded its module; use `launch_config::load_module`"));
        module.functions.entry(handle.addr()).or_insert_with(|| new(module.code.clone())).clone()
    }

    #[inline]
    pub(crate) fn has_ptx(&self) -> bool {
        self.code.is_ok()
    }

    pub(crate) fn name(&self, function: &CudaFunction) -> Option<&str> {
        // SAFETY: `function` keeps its module loaded.
        self.name.get_or_init(|| unsafe { optional::name_of(handles::of_function(function)) }).as_deref()
    }

    /// The function's module and its name there, or why its PTX is not at hand.
    fn in_ptx(&self, function: &CudaFunction) -> Result<(&syntax::Module, &str), String> {
        let module = self.code.as_ref().map_err(|&why| why)?;
        let name =
            self.name(function).ok_or("the driver cannot name it; use `launch_config::load_function`")?;
        Ok((LazyLock::force(module).as_ref().map_err(unreadable)?, name))
    }

    /// The function, ready for dry runs; or why it gets none.
    pub(crate) fn kernel(&self, function: &CudaFunction) -> Result<&dry_run::Kernel, &str> {
        let parse = || {
            let (module, name) = self.in_ptx(function)?;
            dry_run::Kernel::new(module, name).map_err(|error| unreadable(&error))
        };
        self.kernel.get_or_init(parse).as_ref().map_err(String::as_str)
    }

    /// The bytes of each parameter, or `None` where neither the PTX nor the driver tells them.
    ///
    /// Before CUDA 13.2, only a call that fails shows where the driver's list ends, and compute-sanitizer reports
    /// every such call. Where the user has turned that call off, no more than `expected` parameters are listed.
    pub(crate) fn param_sizes(
        &self,
        function: &CudaFunction,
        expected: usize,
    ) -> Result<Option<Cow<'_, [usize]>>, Error> {
        if let Some(sizes) = self.sizes.get() {
            return Ok(sizes.as_ref().map(Cow::from));
        }
        let failed = Error::driver("list the kernel's parameters");
        let declared = self.in_ptx(function).ok().and_then(|(module, name)| module.function(name));
        // The PTX does not tell the size of an opaque type, such as `.texref`.
        let sizes = match declared.filter(|declared| declared.params.iter().all(|param| param.bytes > 0)) {
            Some(declared) => Some(declared.params.iter().map(|param| param.bytes as usize).collect()),
            None => match optional::param_count(function).map_err(failed)? {
                None if std::env::var_os("LAUNCH_CONFIG_COUNT_PARAMS").is_some_and(|value| value == "0") => {
                    return Ok(optional::param_sizes(function, expected).map_err(failed)?.map(Cow::from));
                }
                count => optional::param_sizes(function, count.unwrap_or(usize::MAX)).map_err(failed)?,
            },
        };
        Ok(self.sizes.get_or_init(|| sizes).as_ref().map(Cow::from))
    }
}

fn unreadable(error: &syntax::Error) -> String {
    format!("its PTX could not be read: {error}")
}
