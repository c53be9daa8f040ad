//! Names with `*` in them.

/// Joins a list of names and patterns into one pattern.
pub const OR: &str = " | ";

/// Whether `name` is `pattern`, or one of its parts between [`OR`]s, with each `*` replaced by some run of characters.
pub fn matches(pattern: &str, name: &str) -> bool {
    pattern.split(OR).any(|part| matches_one(part, name))
}

fn matches_one(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    between
        .and_then(|name| middle.split('*').try_fold(name, |name, part| Some(name.split_once(part)?.1)))
        .is_some()
}
