//! Runs a few threads of a launch on the host, through the kernel's own PTX, and refuses the launch if one goes wrong.
//!
//! Whatever comes from memory is unknown, and what cannot be known passes. So a [`Fault`] is certain, but a launch that
//! passes is not proved safe.
//!
//! ```
//! use launch_config_ptx::dry_run::{Arg, Kernel, Launch};
//! use launch_config_ptx::syntax::Module;
//!
//! // clear(char* y) { y[threadIdx.x] = 0; }
//! let module = Module::parse(
//!     ".version 8.0 .target sm_75 .entry clear(.param .u64 y) { .reg .b64 %rd<3>;
//!     ld.param.u64 %rd1, [y]; cvt.u64.u32 %rd2, %tid.x; add.s64 %rd1, %rd1, %rd2; st.global.u8 [%rd1], 0; }",
//! )?;
//! let (clear, args) = (Kernel::new(&module, "clear")?, [Arg::buffer(100)]);
//!
//! let fits = Launch::new([1, 1, 1], [64, 1, 1], &args);
//! assert_eq!(clear.check(&fits), Ok(()));
//! assert_eq!(clear.report(&fits).to_string(), "argument 1: reaches bytes 0..64 of 100");
//!
//! let fault = clear.check(&Launch { block: [128, 1, 1], ..fits }).unwrap_err();
//! assert_eq!(
//!     fault.to_string(),
//!     "`clear` would write past the end of argument 1, which has 100 bytes
//!   = note: thread 127 of block 0 writes bytes 127..128"
//! );
//! # Ok::<(), launch_config_ptx::syntax::Error>(())
//! ```

mod build;
mod compute;
mod fault;
mod kernel;
mod launch;
mod left_out;
mod limits;
mod machine;
mod mark;
mod program;
mod record;
mod report;
mod search;
mod skip;
mod value;

pub use fault::{Access, Fault, FaultKind, Memory};
pub use kernel::Kernel;
pub use launch::{Arg, Args, Launch};
pub use limits::{Overrun, SharedLimits};
pub use report::{Doubt, Reach, Report};
