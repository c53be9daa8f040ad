//! A build log. The lines of the tools in the files below may stand anywhere in it, behind any prefix.

mod cuobjdump;
mod figures;
mod nvlink;
mod ptxas;

use crate::Error;
use crate::image::Image;
use figures::Figures;

/// Each tool prints one of these before the figures of a kernel.
const MARKS: [&str; 3] = [ptxas::MARK, nvlink::MARK, cuobjdump::MARK];

/// Whether the text may tell of a kernel.
pub(crate) fn has_a_mark(text: &str) -> bool {
    MARKS.iter().any(|mark| text.contains(mark))
}

pub(crate) fn images(log: &str) -> Result<Vec<Image>, Error> {
    let mut figures = Figures::default();
    let mut readers = (ptxas::Reader::default(), nvlink::Reader::default(), cuobjdump::Reader::default());
    for line in log.split(['\n', '\r']) {
        let line = strip_ansi_escapes::strip_str(line.replace('\t', " "));
        let line = Vec::from_iter(line.split_whitespace()).join(" ");
        let project = msbuild_project(&line);
        if !readers.1.read(project, &line, &mut figures)? && !readers.2.read(&line, &mut figures)? {
            readers.0.read(project, &line, &mut figures)?;
        }
    }
    readers.0.finish().and(readers.1.finish()).and(readers.2.finish())?;
    figures.into_images()
}

/// MSBuild mixes the lines of its projects, and starts each with `1>`, `2>` and so on.
fn msbuild_project(line: &str) -> &str {
    match line.split_once('>') {
        Some((number, _)) if number.bytes().all(|byte| byte.is_ascii_digit()) => number,
        _ => "",
    }
}
