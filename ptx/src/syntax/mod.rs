//! The one PTX parser. The grammar is in NVIDIA's PTX ISA manual.
//!
//! [`Module::parse`] reads only declarations, and jumps over the code. [`Module::body`] then parses one function.
//!
//! ```
//! use launch_config_ptx::syntax::{Module, Opcode, Operand};
//!
//! let module = Module::parse(".version 8.0 .target sm_75 .entry k() { .reg .b32 %r<2>; add.s32 %r1, %r1, 0x10; }")?;
//! let body = module.body(module.function("k").unwrap())?;
//! let add = &body.instructions[0];
//! assert_eq!((add.opcode, &add.operands[2]), (Opcode::Add, &Operand::Integer(16)));
//! assert_eq!(body.flow()?.runs.len(), 1);
//! # Ok::<(), launch_config_ptx::syntax::Error>(())
//! ```

mod body;
mod declaration;
mod flow;
mod instruction;
mod module;
mod opcode;
mod tokens;
mod types;

pub use body::Body;
pub use declaration::{Function, Variable};
pub use flow::{Flow, Run};
pub use instruction::{Builtin, Call, Instruction, Operand, Register};
pub use module::Module;
pub use opcode::Opcode;
pub use tokens::Error;
pub use types::{Space, Type};
