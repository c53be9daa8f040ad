//! Stand-ins for what a `const fn` cannot use: `for`, `?`, `Ord`, closures and `write!`.

/// `for item in slice`, or `for (index, item) in slice.iter().enumerate()`.
macro_rules! each {
    (($index:ident, $item:pat) in $slice:expr => $body:block) => {{
        let slice = $slice;
        let mut next = 0;
        while next < slice.len() {
            let ($index, $item) = (next, &slice[next]);
            next += 1;
            $body
        }
    }};
    ($item:pat in $slice:expr => $body:block) => {
        each!((_index, $item) in $slice => $body)
    };
}

/// `option?`
macro_rules! some {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return None,
        }
    };
}

/// `result?`
macro_rules! ok {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return Err(error),
        }
    };
}

/// `option.or_else(|| other)`
macro_rules! first {
    ($last:expr $(,)?) => { $last };
    ($option:expr, $($rest:tt)+) => {
        match $option {
            Some(value) => Some(value),
            None => first!($($rest)+),
        }
    };
}

/// `option.unwrap_or(default)`
macro_rules! or {
    ($option:expr, $default:expr) => {
        match $option {
            Some(value) => value,
            None => $default,
        }
    };
}

macro_rules! min {
    ($a:expr, $b:expr) => {{
        let (a, b) = ($a, $b);
        if a < b { a } else { b }
    }};
}

macro_rules! max {
    ($a:expr, $b:expr) => {{
        let (a, b) = ($a, $b);
        if a > b { a } else { b }
    }};
}

/// The largest `u32` from `low` to `high` that passes, for a test that all smaller ones pass too.
macro_rules! largest {
    ($n:ident from $low:expr, to $high:expr, where $passes:expr) => {{
        let (mut low, mut high, mut best) = ($low as i64, $high as i64, None);
        while low <= high {
            let $n = ((low + high) / 2) as u32;
            if $passes {
                (low, best) = ($n as i64 + 1, Some($n));
            } else {
                high = $n as i64 - 1;
            }
        }
        best
    }};
}

/// Appends strings, numbers and the other kinds of `Piece` to a `Text`.
macro_rules! say {
    ($text:expr, $($piece:expr),+ $(,)?) => {{
        let text: &mut $crate::util::text::Text = $text;
        $($crate::util::text::Piece($piece).append_to(text);)+
    }};
}

/// Lets `say!` print these types: `Type => |text, value| code;`.
macro_rules! pieces {
    ($($type:ty => |$text:ident, $value:pat_param| $body:expr;)*) => {
        $(impl $crate::util::text::Piece<$type> {
            pub(crate) const fn append_to(self, $text: &mut $crate::util::text::Text) {
                let $value = self.0;
                $body
            }
        })*
    };
}

/// Implements `Display` for types that `say!` can print.
macro_rules! display_through_say {
    ($($type:ty),*) => {
        $(impl core::fmt::Display for $type {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                let mut text = $crate::util::text::Text::EMPTY;
                say!(&mut text, *self);
                f.pad(text.as_str())
            }
        })*
    };
}
