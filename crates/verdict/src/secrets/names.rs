//! Which names say that their value is secret: of a variable, a pin, a flag, a key or a header.

const PASSWORDS: &str = "password passwd passphrase secret sshpass";
const TOKENS: &str = "token apikey credential credentials";
/// A name that starts so is a switch, a limit or a tally.
const SWITCHES: &str = "no ask prompt use with skip has is max min num n";
/// A name that ends so is only about a secret.
const ABOUT: &str = "file path dir url uri endpoint name id type length size count limit ttl field";
/// After these, a `key` opens nothing.
const PLAIN_KEYS: &str = "primary foreign unique duplicate sort cache partition row range public";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Its value may be any words.
    Password,
    /// Its value may start with a scheme, such as `Bearer`.
    Header,
    Token,
}

/// `is_set` says that the name is given a value with `=`, and so is no word of a sentence.
pub fn kind_of(name: &str, is_set: bool) -> Option<Kind> {
    let among = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let ends_in = |ends: &str, word: &str| ends.split(' ').any(|end| word.ends_with(end));
    let (words, is_capitals) = (words_of(name), !name.contains(char::is_lowercase));
    let (last, others) = words.split_last()?;
    let is_qualified = others.last().map_or(is_set && is_capitals, |it| !among(PLAIN_KEYS, it));
    let holds_one = others.iter().any(|word| ends_in(PASSWORDS, word) || ends_in(TOKENS, word));
    match &**last {
        _ if others.first().is_some_and(|first| among(SWITCHES, first)) => None,
        "authorization" | "cookie" => Some(Kind::Header),
        _ if ends_in(PASSWORDS, last) => Some(Kind::Password),
        "key" | "pass" | "pw" | "pat" => is_qualified.then_some(Kind::Token),
        "auth" | "pwd" => Some(Kind::Token),
        _ if ends_in(TOKENS, last) => Some(Kind::Token),
        // As in `TOKEN_PROD` and `secret_key_base`, but not in `test_token_expiry`.
        _ => (holds_one && !among(ABOUT, last) && (is_capitals || others.contains(&"key".into())))
            .then_some(Kind::Token),
    }
}

/// In lower case. `dbPassword2`, `DB_PASSWORD` and `--db-password` have the same two.
fn words_of(name: &str) -> Vec<String> {
    let pairs = name.chars().zip(" ".chars().chain(name.chars()));
    let apart = pairs.flat_map(|(c, before)| {
        (c.is_uppercase() && before.is_lowercase()).then_some(' ').into_iter().chain([c])
    });
    let apart = String::from_iter(apart).to_lowercase();
    apart.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()).map(Into::into).collect()
}
