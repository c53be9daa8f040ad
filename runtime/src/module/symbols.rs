//! What to say when a module has no kernel of a name.

use launch_config_arch::check::similar;

/// The most names that one line offers.
const OFFERED: usize = 3;

/// The cause, and lines of help. `symbols` are the module's kernels, if the driver can list them.
pub(crate) fn missing(name: &str, symbols: Option<&[String]>) -> String {
    let cause = "the module has no kernel of that name";
    let Some(symbols) = symbols else {
        return format!("{cause}\n  = help: a C++ kernel keeps its name only with `extern \"C\"`");
    };
    let (cpp, others): (Vec<_>, Vec<_>) = symbols.iter().partition(|symbol| is_cpp_symbol_of(symbol, name));
    let edits = |symbol: &str| {
        let own = cpp_path(symbol).pop().unwrap_or(symbol);
        let overlaps = name.len() >= 3 && own.len() >= 3 && (own.contains(name) || name.contains(own));
        similar::distance(name, own).or(overlaps.then(|| own.len().abs_diff(name.len())))
    };
    let mut near = Vec::from_iter(others.into_iter().filter_map(|symbol| Some((edits(symbol)?, symbol))));
    near.sort();
    let near = Vec::from_iter(near.into_iter().map(|(_, symbol)| symbol));

    let mut words = cause.to_string();
    if !cpp.is_empty() {
        let symbols = listed(&cpp, "or");
        words += &format!(
            "\n  = help: C++ has given it the symbol {symbols}; load that, or declare it `extern \"C\"`"
        );
    }
    if !near.is_empty() {
        words += &format!("\n  = help: did you mean {}?", listed(&near[..near.len().min(OFFERED)], "or"));
    } else if symbols.is_empty() {
        words += "\n  = note: it has no kernels at all; a template gives one only where it is instantiated";
    } else if cpp.is_empty() {
        words += &format!("\n  = note: it has {}", listed(&Vec::from_iter(symbols), "and"));
    }
    words
}

fn listed(symbols: &[&String], conjunction: &str) -> String {
    let mut items = Vec::from_iter(symbols.iter().take(OFFERED).map(|symbol| format!("`{symbol}`")));
    items.extend((symbols.len() > OFFERED).then(|| format!("{} more", symbols.len() - OFFERED)));
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// Whether C++ may have made this symbol of a kernel such as `fill`, `ops::fill` or `fill<float>`.
fn is_cpp_symbol_of(symbol: &str, name: &str) -> bool {
    let path = name.split(['<', '(']).next().unwrap_or(name).trim();
    cpp_path(symbol).ends_with(&Vec::from_iter(path.split("::")))
}

/// `["ops", "fill"]` for `_ZN3ops4fillIiEEvPT_`, and nothing for a symbol that is not mangled.
/// Source: "Mangling" in the Itanium C++ ABI, which nvcc follows for device code on every host.
fn cpp_path(symbol: &str) -> Vec<&str> {
    let (mut path, mut rest) = (Vec::new(), symbol.strip_prefix("_Z").unwrap_or_default());
    let is_nested = rest.starts_with('N');
    while is_nested || path.is_empty() {
        // `L` marks a `static` function.
        rest = rest.trim_start_matches(['N', 'L']);
        let (len, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        let Some((name, after)) = len.parse().ok().and_then(|len| after.split_at_checked(len)) else { break };
        path.push(name);
        rest = after;
    }
    path
}
