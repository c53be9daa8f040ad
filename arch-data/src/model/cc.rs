//! Compute capabilities, and the ways that people spell them.

/// A compute capability, such as 8.6 or 9.0a.
///
/// ```
/// let cc = launch_config_arch::Arch::find("sm_120").unwrap().cc();
/// assert_eq!((cc.major(), cc.minor()), (12, 0));
/// assert_eq!(cc.to_string(), "12.0");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cc {
    major: u32,
    minor: u32,
    suffix: Suffix,
}

/// The letter after a capability, which says what other GPUs the code runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Suffix {
    /// No letter: this capability and later ones.
    None,
    /// `f`: only the same family.
    Family,
    /// `a`: only this very capability.
    Specific,
}

impl Cc {
    /// The number before the point.
    pub const fn major(self) -> u32 {
        self.major
    }

    /// The number after the point.
    pub const fn minor(self) -> u32 {
        self.minor
    }
}

#[doc(hidden)]
impl Cc {
    pub const fn new(major: u32, minor: u32) -> Cc {
        let suffix = Suffix::None;
        Cc { major, minor, suffix }
    }

    /// From the number in a name like `sm_86`.
    pub const fn from_sm(sm: u32) -> Cc {
        match sm {
            // CUDA 13 renamed 10.1 to 11.0.
            101 => Cc::new(11, 0),
            _ => Cc::new(sm / 10, sm % 10),
        }
    }

    pub const fn sm(self) -> u32 {
        self.major.saturating_mul(10).saturating_add(self.minor)
    }

    pub const fn suffix(self) -> Suffix {
        self.suffix
    }

    pub const fn with_suffix(self, suffix: Suffix) -> Cc {
        Cc { suffix, ..self }
    }

    /// Reads one capability as nvcc, CMake or PyTorch writes it. It need not be in the table.
    pub const fn parse(text: &str) -> Option<Cc> {
        let mut text = text.as_bytes().trim_ascii();
        each!(prefix in &["sm_", "sm", "compute_"] => {
            if let Some((head, rest)) = text.split_at_checked(prefix.len())
                && same_letters(head, prefix)
            {
                text = rest;
            }
        });
        each!(ending in &["+ptx", "-real", "-virtual"] => {
            let (rest, tail) = text.split_at(text.len().saturating_sub(ending.len()));
            if same_letters(tail, ending) {
                text = rest;
            }
        });
        let (digits, suffix) = match text {
            [digits @ .., b'a' | b'A'] => (digits, Suffix::Specific),
            [digits @ .., b'f' | b'F'] => (digits, Suffix::Family),
            digits => (digits, Suffix::None),
        };
        let (major, minor) = match digits {
            [major @ .., b'.', minor] | [major @ .., minor] => (major, *minor),
            [] => return None,
        };
        let major = match *major {
            [ones @ b'1'..=b'9'] => ones - b'0',
            [tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => (tens - b'0') * 10 + (ones - b'0'),
            _ => return None,
        };
        let minor = some!((minor as char).to_digit(10));
        Some(Cc::from_sm(major as u32 * 10 + minor).with_suffix(suffix))
    }

    pub(crate) const fn is(self, other: Cc) -> bool {
        self.sm() == other.sm() && self.suffix as u8 == other.suffix as u8
    }

    pub const fn has_clusters(self) -> bool {
        self.major >= 9
    }

    /// Whether it is that of a Jetson or DRIVE part.
    const fn is_tegra(self) -> bool {
        matches!(self.sm(), 32 | 53 | 62 | 72 | 87 | 110)
    }

    /// Whether the driver compiles PTX of this target for that device. Source: "PTX Compatibility" in the
    /// programming guide.
    pub const fn ptx_loads_on(self, device: Cc) -> bool {
        match self.suffix {
            Suffix::None => self.sm() <= device.sm(),
            Suffix::Family => self.major == device.major && self.minor <= device.minor,
            Suffix::Specific => self.sm() == device.sm(),
        }
    }

    /// The same for machine code, which carries only within a major version, and neither from nor to a Tegra
    /// part. Source: "Binary Compatibility" in the programming guide.
    pub const fn cubin_loads_on(self, device: Cc) -> bool {
        let carries = self.major == device.major && !self.is_tegra() && !device.is_tegra();
        self.sm() == device.sm() || (carries && self.ptx_loads_on(device))
    }

    /// Whether nvcc knows this suffix on this capability.
    pub const fn takes_its_suffix(self) -> bool {
        match self.suffix {
            Suffix::None => true,
            Suffix::Specific => self.major >= 9,
            Suffix::Family => self.major >= 10,
        }
    }
}

impl Suffix {
    pub(crate) const fn letter(self) -> &'static str {
        ["", "f", "a"][self as usize]
    }
}

const fn same_letters(text: &[u8], lower_case: &str) -> bool {
    if text.len() != lower_case.len() {
        return false;
    }
    each!((index, letter) in lower_case.as_bytes() => {
        if text[index].to_ascii_lowercase() != *letter {
            return false;
        }
    });
    true
}

pieces! {
    Cc => |text, cc| say!(text, cc.major, ".", cc.minor, cc.suffix.letter());
}

display_through_say!(Cc);
