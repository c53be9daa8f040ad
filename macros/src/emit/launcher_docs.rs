//! The docs of a launcher's items. As `///` inside `quote!`, each line would be lexed at every expansion.

pub const PLAN: &str = "What the attribute has proved. Print it to see the occupancy and how it came about.";

pub const NEW: &str = "Checks `function` and its device against the plan and the signature.";

pub const KERNEL: &str = "The function, bound to its device.";

pub const LOAD: &str = "Finds the kernel in `module`, and checks it as `new` does.";

pub const LOAD_NAMED: &str =
    "Finds one kernel of the family in `module` by its symbol, and checks it as `new` does.";

pub const LOAD_EMBEDDED: &str = "Loads the very file that was checked, which is part of the binary.";

pub const LAUNCH: &str = "Launches the grid that covers the work. Empty work launches nothing.

# Safety
The signature must be the kernel's, the kernel must stay within its buffers and not write to
one that is not `mut`, and a raw pointer must be valid until the kernel is done.";

pub const LAUNCH_WITH: &str =
    "Checks a whole `LaunchConfig` against the plan and the device, and launches it.

# Safety
As for `launch`.";
