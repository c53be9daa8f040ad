//! Writes a kernel's work as arithmetic over the names of its parameters: `width * height`, `size.rows - 1`.

use super::sum::{Factor, Sum};
use crate::c_type::{CType, MAX_DEPTH, Param, Struct};
use launch_config_arch::check::types::Kind;

pub struct Spelling<'a> {
    pub params: &'a [Param],
    pub structs: &'a [Struct],
}

impl Spelling<'_> {
    /// `None` if a value in it has no name or is no integer, or a number is too large to be meant as a size.
    pub fn sum(&self, sum: &Sum) -> Option<String> {
        let mut terms = Vec::from_iter(sum.terms());
        terms.sort_by_key(|&(factors, coefficient)| (coefficient < 0, factors.is_empty()));
        let mut text = String::new();
        for (factors, coefficient) in terms {
            let size = i32::try_from(coefficient.abs()).ok()?;
            let is_product = factors.len() > 1 || size != 1;
            let mut words =
                factors.iter().map(|factor| self.factor(factor, is_product)).collect::<Option<Vec<_>>>()?;
            words.extend((size != 1 || factors.is_empty()).then(|| size.to_string()));
            text += match (text.is_empty(), coefficient < 0) {
                (true, true) => return None,
                (true, false) => "",
                (false, true) => " - ",
                (false, false) => " + ",
            };
            text += &words.join(" * ");
        }
        Some(text)
    }

    fn factor(&self, factor: &Factor, is_in_product: bool) -> Option<String> {
        match factor {
            &Factor::Param { index, offset, bytes } => {
                let param = self.params.get(index)?;
                // The parameters of a pack share one name.
                let is_unique = self.params.iter().filter(|other| other.name == param.name).count() == 1;
                self.integer(param, offset.into(), bytes.into(), MAX_DEPTH).filter(|_| is_unique)
            }
            Factor::Quotient(parts) => {
                let (dividend, divisor) = (self.sum(&parts[0])?, i32::try_from(parts[1].number()?).ok()?);
                let text = match parts[0].only_term() {
                    Some(_) => format!("{dividend} / {divisor}"),
                    None => format!("({dividend}) / {divisor}"),
                };
                Some(if is_in_product { format!("({text})") } else { text })
            }
            _ => None,
        }
    }

    /// The integer at this offset in a parameter or a field. The compiler may load only its low bytes.
    fn integer(&self, param: &Param, offset: u64, bytes: u64, depth: usize) -> Option<String> {
        let name = Some(&param.name).filter(|name| !name.is_empty())?;
        match &param.ty {
            CType::Number(Kind::Signed | Kind::Unsigned | Kind::EitherSign, size) | CType::Long(_, size) => {
                (offset == 0 && bytes <= u64::from(*size)).then(|| name.clone())
            }
            // Rust has a vector such as `int2` as an array.
            &CType::Vector(Kind::Signed | Kind::Unsigned, size, _) => {
                let size = u64::from(size);
                (offset.checked_rem(size)? == 0 && bytes <= size)
                    .then(|| format!("{name}[{}]", offset / size))
            }
            CType::Struct(record, _) => {
                let fields = &self.structs.iter().find(|known| known.name == *record)?.fields;
                let (start, field) = fields.iter().rfind(|(start, _)| *start <= offset)?;
                Some(format!("{name}.{}", self.integer(field, offset - start, bytes, depth.checked_sub(1)?)?))
            }
            _ => None,
        }
    }
}
