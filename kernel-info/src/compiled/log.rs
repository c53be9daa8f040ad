//! A build log. The lines of `ptxas -v`, `nvlink -v` and `cuobjdump -res-usage` may stand anywhere in it, behind any
//! prefix. Each tool names a kernel on one line, and gives its registers on a later one.

use crate::image::{Image, ImageKind};
use crate::kernel::less_reserve;
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use launch_config_arch::check::Compiled;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;

// Each tool prints one of these before the figures of a kernel.
const PTXAS: &str = "Compiling entry function ";
const NVLINK: &str = "nvlink info";
const CUOBJDUMP: &str = "Resource usage:";

/// A terminal may have made typographic ones of a tool's quotes.
const QUOTES: [char; 3] = ['\'', '‘', '’'];

/// Whether the text may tell of a kernel.
pub(crate) fn has_a_mark(text: &str) -> bool {
    [PTXAS, NVLINK, CUOBJDUMP].iter().any(|mark| text.contains(mark))
}

pub(crate) fn images(text: &str) -> Result<Vec<Image>, Error> {
    let mut log = Log::default();
    for line in text.split(['\n', '\r']) {
        let line = strip_ansi_escapes::strip_str(line.replace('\t', " "));
        let line = Vec::from_iter(line.split_whitespace()).join(" ");
        // MSBuild mixes the lines of its projects, and starts each with `1>`, `2>` and so on.
        let project = line.split_once('>').and_then(|(number, _)| number.parse().ok());
        match line.split_once(NVLINK) {
            Some((_, line)) => log.nvlink(project, line)?,
            None => log.cuobjdump(&line).and(log.ptxas(project, &line))?,
        }
    }
    log.open.values().next().map_or(Ok(()), |open| Err(unfinished(open)))?;
    let images = log.by_target.into_iter();
    let images =
        images.map(|(cc, kernels)| Image::new(ImageKind::Log, cc, || Ok(kernels.into_values().collect())));
    Some(Vec::from_iter(images)).filter(|images| !images.is_empty()).ok_or(Error::Foreign)
}

/// Something that prints one kernel at a time. The number is that of an MSBuild project.
#[derive(PartialEq, Eq, PartialOrd, Ord, Clone, Copy)]
enum Tool {
    Ptxas(Option<u32>),
    /// Targets can be linked side by side.
    Nvlink(Option<u32>, Option<Cc>),
    Cuobjdump,
}

/// A kernel whose registers have not come yet.
struct Open {
    kernel: Kernel,
    cc: Option<Cc>,
    /// ptxas also prints the stack of each function that a kernel calls.
    stack_is_its_own: bool,
}

#[derive(Default)]
struct Log {
    open: BTreeMap<Tool, Open>,
    by_target: BTreeMap<Option<Cc>, BTreeMap<String, Kernel>>,
    /// The target that ptxas last compiled each kernel for.
    last_target: HashMap<String, Cc>,
    /// Whether cuobjdump has begun to list functions, and the target of the fatbin's entry. A bare cubin has none.
    is_listing: bool,
    listed_target: Option<Cc>,
}

impl Log {
    fn ptxas(&mut self, project: Option<u32>, line: &str) -> Result<(), Error> {
        let tool = Tool::Ptxas(project);
        if let Some((_, entry)) = line.split_once(PTXAS) {
            // Such as `'saxpy' for 'sm_86'`.
            let (name, target) = entry.rsplit_once(" for ").unwrap_or_default();
            let (name, cc) = (name.trim_matches(QUOTES), target.split(QUOTES).nth(1).and_then(Cc::parse));
            let cc = cc.ok_or_else(|| damaged(format!("`{entry}` does not name a kernel and a target")))?;
            self.last_target.insert(name.into(), cc);
            return self.start(tool, name, Some(cc));
        }
        let Some(Open { kernel, stack_is_its_own, .. }) = self.open.get_mut(&tool) else { return Ok(()) };
        if let Some((_, function)) = line.split_once("Function properties for ") {
            *stack_is_its_own = function == kernel.name;
        } else if line.contains(" bytes stack frame") && *stack_is_its_own {
            kernel.figures.stack_bytes = before(line, " bytes stack frame")?;
            kernel.spill_bytes =
                before(line, " bytes spill stores")?.zip(before(line, " bytes spill loads")?);
        } else if let Some(usage) = line.split("Used ").nth(1).filter(|it| it.contains(" registers")) {
            self.finish(tool, figures(usage, " bytes cumulative stack size")?);
        }
        Ok(())
    }

    /// It has the final figures of relocatable code.
    fn nvlink(&mut self, project: Option<u32>, line: &str) -> Result<(), Error> {
        let cc = line.split_once("(target: ").and_then(|(_, rest)| Cc::parse(rest.split(')').next()?));
        let tool = Tool::Nvlink(project, cc);
        if let Some(name) = line.split(QUOTES).nth(1).filter(|_| line.contains("Function properties for ")) {
            self.start(tool, name, cc)?;
        } else if line.contains(" registers") && self.open.contains_key(&tool) {
            self.finish(tool, figures(line, " stack")?);
        }
        Ok(())
    }

    fn cuobjdump(&mut self, line: &str) -> Result<(), Error> {
        let function = line.rsplit_once("Function ").and_then(|(_, rest)| rest.strip_suffix(':'));
        let after = |label| line.split_once(label)?.1.split(' ').next()?.parse().ok();
        self.is_listing |= line.ends_with(CUOBJDUMP);
        if let Some((_, target)) = line.split_once("arch = sm_") {
            self.listed_target = Cc::parse(target);
        } else if let Some(name) = function.filter(|name| self.is_listing && !name.contains(' ')) {
            self.start(Tool::Cuobjdump, name, self.listed_target)?;
        } else if line.contains("REG:") && !line.contains("CONSTANT[0]:") {
            // Bank 0 holds a kernel's parameters, so this function is no kernel.
            self.open.remove(&Tool::Cuobjdump);
        } else if let (regs @ Some(_), Some(static_smem)) = (after("REG:"), after("SHARED:")) {
            // With recursion, the stack is `UNKNOWN`.
            let figures = Compiled { regs, static_smem, stack_bytes: after("STACK:"), ..Compiled::default() };
            self.finish(Tool::Cuobjdump, figures);
        }
        Ok(())
    }

    fn start(&mut self, tool: Tool, name: &str, cc: Option<Cc>) -> Result<(), Error> {
        // nvlink names its target only when it has several, and cuobjdump only for a fatbin.
        let cc = cc.or(self.last_target.get(name).copied());
        let open = Open { kernel: Kernel::new(name, Compiled::default()), cc, stack_is_its_own: true };
        self.open.insert(tool, open).map_or(Ok(()), |earlier| Err(unfinished(&earlier)))
    }

    fn finish(&mut self, tool: Tool, mut figures: Compiled) {
        let Some(Open { mut kernel, cc, .. }) = self.open.remove(&tool) else { return };
        let known = self.by_target.entry(cc).or_default().entry(kernel.name.clone()).or_default();
        if !matches!(tool, Tool::Ptxas(_)) {
            // The code is linked, and only ptxas tells of spills.
            figures.static_smem = cc.map_or(figures.static_smem, |cc| less_reserve(figures.static_smem, cc));
            figures.barriers = figures.barriers.or(known.barriers());
            (kernel.may_hold_reserve, kernel.spill_bytes) = (cc.is_none(), known.spill_bytes);
        }
        figures.stack_bytes = figures.stack_bytes.max(kernel.stack_bytes());
        figures.spills = kernel.spill_bytes.is_some_and(|bytes| bytes != (0, 0));
        // A log can hold a kernel twice, and the figures that ask for more are the safe ones. A link only adds.
        if (figures.regs, figures.static_smem) >= (known.regs(), known.static_smem()) {
            *known = Kernel { figures, tells_spills: kernel.spill_bytes.is_some(), ..kernel };
        }
    }
}

/// From a kernel's last line. ptxas and nvlink differ only in their words for the `stack`.
fn figures(line: &str, stack: &str) -> Result<Compiled, Error> {
    Ok(Compiled {
        regs: before(line, " registers")?,
        barriers: before(line, " barriers")?,
        stack_bytes: before(line, stack)?,
        static_smem: before(line, " bytes smem")?.unwrap_or(0),
        ..Compiled::default()
    })
}

/// The number in front of `unit`, if the line has that unit.
fn before(line: &str, unit: &str) -> Result<Option<u32>, Error> {
    let Some((start, _)) = line.split_once(unit) else { return Ok(None) };
    let digits = &start[start.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
    digits
        .parse()
        .map(Some)
        .map_err(|_| damaged(format!("there is no usable number before `{}`", unit.trim())))
}

fn unfinished(Open { kernel, .. }: &Open) -> Error {
    damaged(format!("`{}` has no line with its registers; are two compilers' lines mixed?", kernel.name))
}

fn damaged(detail: impl Display) -> Error {
    Error::damaged("ptxas log", detail)
}
