//! The words of source code, messages and output.

const SHORTEST: usize = 3;

/// The identifiers of a text and their snake and camel parts, in lower case. Only a hash of each
/// is kept, since a clash costs no more than a poorer guess.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words(pub(super) Vec<u32>);

impl Words {
    /// Those of `text`, in any encoding that extends ASCII.
    pub fn of(text: &[u8]) -> Self {
        let mut words = Self::default();
        words.add(text);
        words
    }

    pub fn add(&mut self, text: &[u8]) {
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
        for identifier in text.split(|byte| !is_letter(byte) && *byte != b'_') {
            self.push(identifier);
            for part in identifier.split(|&byte| byte == b'_').flat_map(camel_parts) {
                if part.len() < identifier.len() {
                    self.push(part);
                }
            }
        }
    }

    pub fn join(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    /// How many there are, with repeats.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    fn push(&mut self, word: &[u8]) {
        // Numbers are mostly lines, times and addresses, which match by chance.
        if word.len() >= SHORTEST && !word[0].is_ascii_digit() {
            // FNV-1a.
            let mix = |hash: u32, byte: &u8| {
                (hash ^ u32::from(byte.to_ascii_lowercase())).wrapping_mul(0x0100_0193)
            };
            self.0.push(word.iter().fold(0x811c_9dc5, mix));
        }
    }

    pub(super) fn cut_to(mut self, most: usize) -> Self {
        self.0.truncate(most);
        self.0.shrink_to_fit();
        self
    }
}

/// `parseHTTPHeader2` has the parts `parse`, `HTTP`, `Header` and `2`.
fn camel_parts(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let starts_part = |&at: &usize| {
            let (before, here) = (rest[at - 1], rest[at]);
            let goes_on_small = rest.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            before.is_ascii_digit() != here.is_ascii_digit()
                || here.is_ascii_uppercase() && (!before.is_ascii_uppercase() || goes_on_small)
        };
        let end = (1..rest.len()).find(starts_part).unwrap_or(rest.len());
        rest.split_off(..end).filter(|part| !part.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::Words;

    #[test]
    fn an_identifier_counts_whole_and_by_its_parts() {
        let hashes = |words: &str| -> Vec<u32> {
            words.split(' ').map(|word| Words::of(word.as_bytes()).0[0]).collect()
        };
        for (text, words) in [
            ("x = parseHTTPHeader2(a)", "parsehttpheader2 parse http header"),
            ("self.__init_FN_name", "self __init_fn_name init name"),
            ("src/Größe.py:1234: 0xdead", "src größe xdead"),
        ] {
            assert_eq!(Words::of(text.as_bytes()).0, hashes(words), "{text}");
        }
    }
}
