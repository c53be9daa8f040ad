//! What has been found out about each loaded function, so that it is found out once.

use crate::Error;
use crate::driver::{handles, optional};
use cudarc::driver::{CudaFunction, CudaModule};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, Weak};

/// By the address of the `CudaModule`.
static MODULES: RwLock<BTreeMap<usize, Module>> = RwLock::new(BTreeMap::new());

struct Module {
    /// The driver reuses a function's handle once its module is unloaded. This lets the module unload, but keeps
    /// any other module from getting its address.
    alive: Weak<CudaModule>,
    /// By the driver's handle.
    functions: BTreeMap<usize, Arc<Known>>,
}

#[derive(Default)]
pub(crate) struct Known {
    sizes: OnceLock<Option<Vec<usize>>>,
}

impl Known {
    pub(crate) fn of(function: &CudaFunction) -> Arc<Known> {
        let Some((handle, module)) = handles::fields(function) else { return Arc::default() };
        let address = Arc::as_ptr(module).addr();
        let modules = MODULES.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = modules.get(&address).and_then(|module| module.functions.get(&handle.addr())) {
            return known.clone();
        }
        drop(modules);
        let mut modules = MODULES.write().unwrap_or_else(PoisonError::into_inner);
        if !modules.contains_key(&address) {
            modules.retain(|_, module| module.alive.strong_count() > 0);
        }
        let new = || Module { alive: Arc::downgrade(module), functions: BTreeMap::new() };
        modules.entry(address).or_insert_with(new).functions.entry(handle.addr()).or_default().clone()
    }

    /// The bytes of each parameter, or `None` where the driver cannot tell.
    ///
    /// Before CUDA 13.2, only a call that fails shows where the list ends, and compute-sanitizer reports every such
    /// call. Where the user has turned that call off, no more than `expected` parameters are listed.
    pub(crate) fn param_sizes(
        &self,
        function: &CudaFunction,
        expected: usize,
    ) -> Result<Option<Cow<'_, [usize]>>, Error> {
        if let Some(sizes) = self.sizes.get() {
            return Ok(sizes.as_ref().map(Cow::from));
        }
        let failed = Error::driver("list the kernel's parameters");
        let count = optional::param_count(function).map_err(failed)?;
        if count.is_none() && std::env::var_os("LAUNCH_CONFIG_COUNT_PARAMS").is_some_and(|value| value == "0")
        {
            return Ok(optional::param_sizes(function, expected).map_err(failed)?.map(Cow::from));
        }
        let sizes = optional::param_sizes(function, count.unwrap_or(usize::MAX)).map_err(failed)?;
        Ok(self.sizes.get_or_init(|| sizes).as_ref().map(Cow::from))
    }
}
