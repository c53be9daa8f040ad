//! Finds a struct in the lock.

use super::lock::Locked;
use super::members::typed;
use super::request::{Refusal, Request};
use crate::parse::Input;
use crate::resolve::facts::{Layout, Stale};
use launch_config_arch::check::similar;

pub fn read(request: &Request, inputs: &mut Vec<Input>) -> Result<Result<Layout, Stale>, Refusal> {
    let (at, (name, name_at)) = (request.path_at, &request.names[0]);
    let locked = Locked::find(request, inputs).map_err(|message| (at, message))?;
    let why = "only a lock has the layout of a struct, so `from` must be a source or the lock";
    let locked = locked.ok_or((at, why.into()))?;
    // Debug information has no namespaces.
    let own_name = &name[name.split('<').next().and_then(|path| path.rfind("::")).map_or(0, |at| at + 2)..]
        .replace(", ", ",");
    let mut structs = Vec::new();
    for source in locked.sources() {
        for record in locked.lock.structs(source).map_err(|error| request.blame(&error, at))? {
            structs.push((source, record));
        }
    }
    let found =
        Vec::from_iter(structs.iter().filter(|(_, record)| record.name.replace(", ", ",") == *own_name));
    let sources =
        if found.is_empty() { locked.sources() } else { found.iter().map(|(source, _)| *source).collect() };
    let names = Vec::from_iter(found.iter().map(|(_, record)| record.name.clone()));
    locked.watch(&sources, inputs);
    if let Some(stale) = locked.stale(&sources, found.is_empty(), &names) {
        return Ok(Err(stale));
    }
    let namesakes = structs.iter().filter(|(_, record)| record.name.starts_with(&format!("{own_name}#")));
    let namesakes = String::from_iter(namesakes.map(|(_, record)| format!(", `{}`", record.name)));
    let message = match found.as_slice() {
        _ if !namesakes.is_empty() && name.contains("::") => format!(
            "the lock has several structs `{own_name}` without their namespaces; write one of `{own_name}`{namesakes}, as `launch-config declare` prints them"
        ),
        [(_, record), rest @ ..] if rest.iter().all(|(_, other)| other == record) => {
            let fields = record.fields.iter().map(|(offset, field)| (*offset, typed(field, true)));
            return Ok(Ok(Layout { size: record.size, fields: fields.collect() }));
        }
        [_, ..] => {
            format!("several sources have a struct `{name}`, and they differ; write one of them as `from`")
        }
        [] => {
            let near = similar::nearest(own_name, structs.iter().map(|(_, record)| record.name.as_str()));
            let hint = near.map(|near| format!("; did you mean `name = {near:?}`?")).unwrap_or_default();
            format!("no kernel in `{}` takes a struct `{name}`, or a pointer to one{hint}", request.written)
        }
    };
    Err((*name_at, message))
}
