//! The words for a fault in code that has no attribute, where a fix cannot be a key.

use super::finding::Cause;
use super::levels::Levels;
use super::review::Review;
use crate::lints::level::Level;
use crate::plan::case::{Case, Token};
use crate::plan::key::Key;
use crate::plan::site::{Field, Place, Site};
use crate::plan::target::Target;
use crate::rules::fault::Fault::{self, *};
use crate::util::dims::volume;
use crate::util::message::Message;
use core::fmt::Write;

/// The fault of a launch on a real device, with the fixes that hold there.
pub fn explain_at_run_time(
    fault: Fault,
    device: &Target,
    block: [u32; 3],
    bytes: u32,
    grid: [u32; 3],
) -> Message {
    let numbers = [block[0], block[1], block[2], bytes, grid[0], grid[1], grid[2]].map(Into::into);
    let case = Case::new(core::slice::from_ref(device), &[]).at(Site::new(numbers, Place::Straight));
    let (review, mut message) = (Review::new(case, Levels::new(&[], Level::Allow)), Message::EMPTY);
    if let NotOptedIn { bytes, limit } = fault {
        say!(message.line(), bytes, " bytes of dynamic shared memory are over the ", limit);
        say!(message.line(), " that the kernel has until it opts in");
        say!(message.help(), "set its `CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES` to ", bytes);
        return message;
    }
    fault.explain(&case, &mut message);
    let verdict = review.verdict();
    let finding =
        verdict.findings().iter().find(|own| matches!(own.cause, Cause::Fault(_, own) if own == fault));
    let fixes = finding.into_iter().flat_map(|finding| review.fixes(finding)).flatten();
    for fix in fixes.filter(|fix| matches!(fix.token, Token::Field(_) | Token::Key(Key::Regs))) {
        let ([x, y, z], threads) = (fix.value, volume(block));
        let help = message.help();
        // Writing to a `Text` cannot fail.
        _ = match fix.token {
            Token::Field(Field::Block) => {
                write!(help, "`block_dim: ({x}, {y}, {z})` fits, if the kernel allows that block")
            }
            Token::Field(_) => write!(help, "`shared_mem_bytes: {x}` is the most that fits"),
            _ => write!(
                help,
                "the block fits if the kernel is declared with `__launch_bounds__({threads})` or `__maxnreg__({x})`"
            ),
        };
    }
    let advice = match fault {
        EmptyGrid { .. } => "skip the launch when there is no work",
        GridTooLarge { .. } => "put the long axis on x, or split the work into several launches",
        NotResident { .. } => "launch no more blocks than that, and let the kernel loop over its work",
        PartialCluster { .. } => "round the grid up to whole clusters",
        ClusterTooLarge { .. } => {
            "set the kernel's `CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED`, or compile it with a smaller cluster"
        }
        NeedsCluster {} => "a `LaunchConfig` cannot carry one, so use a launcher with `cluster`",
        _ => return message,
    };
    say!(message.help(), advice);
    message
}
