//! Splits Rust text into words, signs and strings.
//!
//! syn would do, but inside a macro it hands the text to the compiler's lexer, which reports errors by itself, and
//! unoptimised it is slow on a large file.

#[derive(Clone, Debug)]
pub enum Piece {
    /// With the line of the Rust file on which each of its own lines starts.
    Text(String, Vec<usize>),
    /// The path that `include_str!` is given.
    File(String),
}

#[derive(Debug)]
pub enum Token {
    Word(String),
    Sign(char),
    Text(Piece),
}

/// Comments, characters and lifetimes are left out.
pub fn tokens(mut rest: &str) -> Vec<Token> {
    let (mut tokens, mut line) = (Vec::new(), 1);
    let word_len =
        |text: &str| text.find(|sign: char| !sign.is_alphanumeric() && sign != '_').unwrap_or(text.len());
    while let Some(first) = rest.chars().next() {
        let (word, after_word) = rest.split_at(word_len(rest));
        let hashes =
            if word.ends_with('r') { after_word.bytes().take_while(|&byte| byte == b'#').count() } else { 0 };
        let is_a_string =
            matches!(word, "" | "b" | "c" | "r" | "br" | "cr") && after_word[hashes..].starts_with('"');
        let len = match rest.as_bytes() {
            _ if is_a_string => {
                let start = word.len() + hashes + 1;
                let (piece, len) = match word.ends_with('r') {
                    true => raw_string(&rest[start..], hashes, line),
                    false => escaped_string(&rest[start..], line),
                };
                tokens.push(Token::Text(piece));
                start + len
            }
            _ if !word.is_empty() => {
                tokens.push(Token::Word(word.into()));
                word.len()
            }
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => block_comment_len(rest.as_bytes()),
            [b'\'', b'\\', 0..=127, ..] => rest[3..].find('\'').map_or(3, |at| at + 4),
            [b'\'', ..] => match rest.char_indices().nth(2) {
                Some((at, '\'')) => at + 1,
                _ => 1 + word_len(&rest[1..]),
            },
            _ => {
                tokens.extend((!first.is_whitespace()).then_some(Token::Sign(first)));
                first.len_utf8()
            }
        };
        line += rest[..len].matches('\n').count();
        rest = &rest[len..];
    }
    tokens
}

/// Block comments nest.
fn block_comment_len(bytes: &[u8]) -> usize {
    let (mut len, mut depth) = (2, 1);
    while depth > 0 && len < bytes.len() {
        match bytes[len..] {
            [b'/', b'*', ..] => (len, depth) = (len + 2, depth + 1),
            [b'*', b'/', ..] => (len, depth) = (len + 2, depth - 1),
            _ => len += 1,
        }
    }
    len
}

/// `text` starts after the opening quote. Returns the string, and its bytes in `text` with the closing quote.
fn raw_string(text: &str, hashes: usize, line: usize) -> (Piece, usize) {
    let end = text.find(&format!("\"{}", "#".repeat(hashes)));
    let value = &text[..end.unwrap_or(text.len())];
    let lines = (line..=line + value.matches('\n').count()).collect();
    (Piece::Text(value.into(), lines), end.map_or(text.len(), |end| end + 1 + hashes))
}

/// The same for a string with escapes.
fn escaped_string(text: &str, mut line: usize) -> (Piece, usize) {
    let (mut value, mut lines, mut rest) = (String::new(), Vec::new(), text.chars());
    let mut starts_a_line = true;
    while let Some(sign) = rest.next().filter(|&sign| sign != '"') {
        let unescaped = match if sign == '\\' { rest.next() } else { None } {
            None => sign,
            Some('\n') => {
                let next = rest.as_str().trim_start_matches([' ', '\t', '\n']);
                line += 1 + rest.as_str()[..rest.as_str().len() - next.len()].matches('\n').count();
                rest = next.chars();
                continue;
            }
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('0') => '\0',
            Some(kind @ ('x' | 'u')) => {
                let digits =
                    rest.by_ref().take(if kind == 'x' { 2 } else { 16 }).take_while(|&digit| digit != '}');
                let code =
                    digits.filter_map(|digit| digit.to_digit(16)).fold(0, |code, digit| code << 4 | digit);
                char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            Some(other) => other,
        };
        lines.extend(starts_a_line.then_some(line));
        value.push(unescaped);
        (starts_a_line, line) = (unescaped == '\n', line + usize::from(sign == '\n'));
    }
    lines.extend(starts_a_line.then_some(line));
    (Piece::Text(value, lines), text.len() - rest.as_str().len())
}
