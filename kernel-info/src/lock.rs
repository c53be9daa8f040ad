//! `launch-config.lock`: what the compiler said about each kernel of a package. `docs/lock.md` has the format.
//!
//! Cargo builds macros without optimisation, and parsing the TOML of thousands of kernels would then take seconds.
//! So opening a lock only cuts it at its table headers, and a table is parsed when it is asked for.

pub(crate) mod read;
pub(crate) mod settings;
pub(crate) mod source;
pub(crate) mod strings;

use crate::c_type::Struct;
use crate::kernel::{mangled, own_name};
use crate::{Error, Kernel, text};
use source::{END, VERSION};
use std::path::Path;

pub use source::Source;

pub const FILE_NAME: &str = "launch-config.lock";
/// Enough for some hundred thousand kernels.
const MAX_BYTES: u64 = 1 << 30;

#[derive(Debug)]
pub struct Lock {
    text: String,
    version: u32,
    sources: Vec<Source>,
}

impl Lock {
    pub fn open(path: &Path) -> Result<Lock, Error> {
        if path.metadata()?.len() > MAX_BYTES {
            return Err(Error::TooLarge { what: "the lock", limit: MAX_BYTES });
        }
        Lock::parse(text::decode(&std::fs::read(path)?).into_owned())
    }

    pub fn parse(text: String) -> Result<Lock, Error> {
        // Where each line that matters starts. One pass finds them all.
        let (mut headers, mut start) = (Vec::new(), 0);
        for line in text.split('\n') {
            match line.as_bytes() {
                [b'[', ..] => headers.push((start, line.trim_end())),
                [b'<', b'<', b'<', ..] | [b'=', b'=', b'=', ..] | [b'>', b'>', b'>', ..] => {
                    return Err(Error::MergeConflict);
                }
                _ => {}
            }
            start += line.len() + 1;
        }
        let version = read::version(&text[..headers.first().map_or(text.len(), |&(start, _)| start)])?;
        if version > VERSION {
            return Err(Error::NewerLock { version });
        }
        if headers.last().is_none_or(|&(_, header)| header != END) {
            return Err(read::damaged(format_args!("it does not end in `{END}`")));
        }
        let mut sources = Vec::<Source>::new();
        for (&(start, header), &(end, _)) in headers.iter().zip(&headers[1..]) {
            let body = start + header.len()..end;
            match (header, sources.last_mut()) {
                ("[[source]]", _) => sources.push(read::source(&text[body], start..end)?),
                ("[[source.kernel]]", Some(source)) => {
                    source.kernels.entry(read::symbol(&text[body.clone()])?).or_default().push(body)
                }
                ("[[source.struct]]", Some(source)) => source.structs.push(body),
                _ => return Err(read::damaged(format_args!("`{header}` does not belong here"))),
            }
            sources.last_mut().into_iter().for_each(|source| source.span.end = end);
        }
        Ok(Lock { text, version, sources })
    }

    /// Whether it has the version that `prepare` writes.
    pub fn is_of_this_version(&self) -> bool {
        self.version == VERSION
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The tables of a source, as they are written.
    pub fn text_of(&self, source: &Source) -> &str {
        &self.text[source.span.clone()]
    }

    pub fn structs(&self, source: &Source) -> Result<Vec<Struct>, Error> {
        source.structs.iter().map(|body| read::record(&self.text[body.clone()])).collect()
    }

    /// A source's kernels for each of its targets. With a `name`, at least those that it may stand for.
    pub(crate) fn kernels(&self, source: &Source, name: Option<&str>) -> Result<Vec<Vec<Kernel>>, Error> {
        let exact = name.and_then(|name| source.kernels.get_key_value(name));
        let (name, mut by_target) = (name.unwrap_or("*"), vec![Vec::new(); source.ccs.len()]);
        let (own_name, start) = (own_name(name), name.split('*').next().unwrap_or_default());
        let letters = own_name.split('*').max_by_key(|part| part.len()).unwrap_or_default();
        let may_be_it = |symbol: &str| match mangled(symbol) {
            Some(_) => symbol.contains(letters) || symbol.starts_with(start),
            None => start.len() < name.len() && symbol.starts_with(start),
        };
        let others = exact.is_none().then(|| source.kernels.iter().filter(|(symbol, _)| may_be_it(symbol)));
        let lacks_names = !cfg!(feature = "compiled") && self.version == 1 && exact.is_none();
        for (symbol, bodies) in exact.into_iter().chain(others.into_iter().flatten()) {
            if lacks_names && mangled(symbol).is_some() {
                return Err(Error::NoCppNames);
            }
            for body in bodies {
                let on_each = read::kernel(&self.text[body.clone()], &source.ccs)?;
                by_target.iter_mut().zip(on_each).for_each(|(kernels, kernel)| kernels.extend(kernel));
            }
        }
        Ok(by_target)
    }
}
