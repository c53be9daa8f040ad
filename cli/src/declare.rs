//! `declare`: a signature for each kernel of a source, and its structs, laid out as rustfmt would.

mod keys;
mod names;
mod structs;

use crate::answer::Answer;
use crate::package::{Manifest, Package};
use keys::Keys;
use launch_config_arch::check::Target;
use launch_config_arch::check::types::Kind;
use launch_config_kernel_info::internal::{CType, Param};
use launch_config_kernel_info::{Kernel, KernelFile};
use names::{Names, attribute};
use serde_json::json;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// rustfmt's default.
const MAX_WIDTH: usize = 100;

pub fn run(manifest: &Manifest, path: &Path) -> Result<Answer, String> {
    let (package, files) = crate::locked::find(manifest, path)?;
    let mut items = vec!["use launch_config::launch_config; // Only once in a module.\n".to_owned()];
    let mut names = Names::default();
    for file in &files {
        let (image, forms) = (&file.images()[0], forms_by_symbol(file)?);
        let mut kernels_named = HashMap::new();
        for name in forms.values().flat_map(|forms| spellings(forms[0].kernel)) {
            *kernels_named.entry(name).or_default() += 1;
        }
        // cudarc has a type for a tensor map.
        let own =
            image.structs().iter().filter(|it| !CType::Struct(it.name.clone(), it.size).is_tensor_map());
        let records = BTreeMap::from_iter(own.map(|record| (record.name.as_str(), record)));
        let structs = records.keys().map(|&name| (name, names.of_struct(name))).collect();
        let from = format!("from = {:?}", image.source().unwrap_or_default());
        let printer = Printer { package: &package, from, structs, kernels_named };
        let named = |ty: &CType| printer.named(ty, false);
        items.extend(records.values().map(|it| structs::declaration(it, &records, &printer.from, &named)));
        let forms = forms.into_values().flatten();
        items.extend(forms.map(|form| printer.signature(form, file.images().len(), &mut names)));
    }
    let text = items.join("\n");
    Ok(Answer { json: json!({ "code": text }), text, passes: true })
}

struct Printer<'a> {
    package: &'a Package,
    from: String,
    /// The Rust name of each struct.
    structs: BTreeMap<&'a str, String>,
    /// How many of the source's kernels each name would find.
    kernels_named: HashMap<String, usize>,
}

/// A kernel, with the targets on which it has these parameters.
struct Form<'a> {
    kernel: &'a Kernel,
    targets: Vec<Target>,
}

impl Printer<'_> {
    /// `all_targets` is the number of the source's targets.
    fn signature(&self, Form { kernel, targets }: Form<'_>, all_targets: usize, names: &mut Names) -> String {
        let (function, mut keys) = (names.of_kernel(&kernel.short_name()), vec![self.from.clone()]);
        let unique = spellings(kernel).take(2).find(|name| self.kernels_named[name] == 1);
        let name = unique.unwrap_or(kernel.name().into());
        keys.extend((name != function.trim_start_matches("r#")).then(|| format!("name = {name:?}")));
        let ccs = Vec::from_iter(targets.iter().map(|target| target.cc.to_string()));
        keys.extend((ccs.len() < all_targets).then(|| format!("cc = {:?}", ccs.join(" "))));

        let params = params(kernel);
        let names = names::of_members(params.iter().map(|param| param.name.as_str()), "arg");
        let renamed = |name: &str| Some(names[params.iter().position(|param| param.name == name)?].clone());
        let Keys { written, mut comments, .. } =
            Keys::of(targets, kernel.assumptions(), &|items| names::respelled(items, &renamed));
        keys.extend(written);
        if kernel.has_unknown_symbol() {
            let why = "The kernel's symbol depends on the folder of the build, so `load` cannot find it.";
            let cure = "Move it out of its anonymous namespace, and do not make it `static`.";
            comments.extend([why.into(), cure.into()]);
        }

        let declared = |(name, param): (&String, &Param)| {
            format!("{name}: {}", param.ty.rust_param(&|ty, by_value| self.named(ty, by_value)))
        };
        let (start, params) =
            (format!("pub unsafe fn {function}("), Vec::from_iter(names.iter().zip(&params).map(declared)));
        let signature = match format!("{start}{});", params.join(", ")) {
            line if line.chars().count() <= MAX_WIDTH || params.is_empty() => line,
            _ => format!("{start}\n    {},\n);", params.join(",\n    ")),
        };
        let comments = String::from_iter(comments.iter().map(|comment| format!("// {comment}\n")));
        format!("{comments}{}\n{signature}\n", attribute(&keys))
    }

    /// A small float gets its own type only where the package can name that, and cudarc can pass it.
    fn named(&self, ty: &CType, is_passed: bool) -> Option<String> {
        if let CType::Struct(name, _) = ty {
            return self.structs.get(name.as_str()).cloned();
        }
        let path = ty.small_float()?;
        let (krate, feature) = if path.starts_with("half") { ("half", "f16") } else { ("float8", "f8") };
        let usable = self.package.dependencies.iter().filter(|it| it.rename.is_none() && !it.optional);
        let dependency = |name| usable.clone().find(|it| it.name == name);
        let can_pass = || dependency("cudarc").is_some_and(|it| it.features.contains(&feature.into()));
        (dependency(krate).is_some() && (!is_passed || can_pass())).then(|| path.into())
    }
}

/// Each kernel by its symbol. It has several forms if its parameters differ between targets.
fn forms_by_symbol(file: &KernelFile) -> Result<BTreeMap<&str, Vec<Form<'_>>>, String> {
    let mut forms = BTreeMap::<_, Vec<Form<'_>>>::new();
    for image in file.images() {
        let cc = image.cc();
        let target = Target::parse(&cc.to_string()).map_err(|problem| problem.to_string())?;
        for kernel in image.kernels().map_err(|error| error.to_string())? {
            let (forms, target) = (forms.entry(kernel.name()).or_default(), target.with(kernel.compiled(cc)));
            match forms.iter_mut().find(|form| params(form.kernel) == params(kernel)) {
                Some(form) => form.targets.push(target),
                None => forms.push(Form { kernel, targets: vec![target] }),
            }
        }
    }
    Ok(forms)
}

/// The names that find a kernel: its short name, its whole C++ name, and then the name of its template.
fn spellings(kernel: &Kernel) -> impl Iterator<Item = String> {
    let short = kernel.short_name();
    let template = short.split_once('<').map(|(template, _)| template.into());
    [Some(short), kernel.demangled(), template].into_iter().flatten()
}

fn params(kernel: &Kernel) -> Vec<Param> {
    // PTX gives only sizes.
    let by_size = |&size: &u32| Param::unnamed("", CType::number(Kind::Unsigned, size));
    let by_sizes = || kernel.param_sizes().unwrap_or_default().iter().map(by_size).collect();
    kernel.params().map_or_else(by_sizes, Vec::from)
}
