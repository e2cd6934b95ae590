//! The join file: all that a worker needs to know.
//!
//! It is a run of words, so it survives what mail and terminals do to text: any line ends, rewrapping, `>` quoting,
//! UTF-16, capitals, colour codes, and other text before and after. The check covers the keys but not the address,
//! which may be edited.

use crate::Secret;

const OPENING: &str = "mexwave-join";
const VERSION: &str = "1";

/// Where a coordinator is, how to recognise it, and the secret that it asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Join {
    /// `HOST:PORT`.
    pub address: String,
    /// The id of the job, once the coordinator has finished it and gone.
    pub finished: Option<u64>,
    pub(crate) fingerprint: [u8; 32],
    pub(crate) secret: Secret,
}

/// Why some text is not a join file. It never quotes the text, which holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum JoinError {
    /// The opening word is not there.
    #[error("it is not a join file: one begins with `{OPENING}`")]
    NotAJoinFile,
    /// A later release wrote it.
    #[error("it is not a join file of version {VERSION}; run the same release as the coordinator")]
    OtherVersion,
    /// One line is missing or mangled.
    #[error("its `{0}` line is missing or damaged; copy the file again")]
    BadLine(&'static str),
    /// The certificate's fingerprint or the secret was changed.
    #[error("its keys do not match its `check` line; copy the file again")]
    Altered,
    /// There are two different ones, and no telling which is meant.
    #[error("it holds more than one join file; keep just one")]
    Several,
}

impl Join {
    /// A join file is far shorter, so a reader may stop after this many bytes.
    pub const LONGEST: u64 = 1 << 20;

    /// The text of the file, secret included.
    pub fn to_text(&self) -> String {
        format!(
            "{OPENING} {VERSION}\naddress {}\ncert {}\nsecret {}\ncheck {}\n{}end\n",
            self.address,
            hex::encode(self.fingerprint),
            hex::encode(self.secret.0),
            hex::encode(self.check()),
            self.finished.map(|job| format!("finished {job:016x}\n")).unwrap_or_default(),
        )
    }

    fn check(&self) -> [u8; 4] {
        let mut check = [0; 4];
        blake3::Hasher::new().update(&self.fingerprint).update(&self.secret.0).finalize_xof().fill(&mut check);
        check
    }

    /// Reads the file's bytes.
    pub fn parse(bytes: &[u8]) -> Result<Join, JoinError> {
        let (decoded, ..) = encoding_rs::UTF_8.decode(bytes);
        let text = plain_words(&decoded);
        let mut files = text.split(OPENING).skip(1).map(Join::parse_words);
        let mut first = files.next().ok_or(JoinError::NotAJoinFile)?;
        // A mail may mention the file by name, or quote it twice.
        for other in files.flatten() {
            if first.is_ok_and(|first| first != other) {
                return Err(JoinError::Several);
            }
            first = Ok(other);
        }
        first
    }

    fn parse_words(text: &str) -> Result<Join, JoinError> {
        let words: Vec<&str> = text.split_whitespace().collect();
        if words.first() != Some(&VERSION) {
            return Err(JoinError::OtherVersion);
        }
        let end = words.iter().position(|&word| word == "end");
        let words = &words[..end.unwrap_or(words.len())];
        let after = |key: &str| words.iter().copied().skip_while(|&word| word != key).skip(1).collect::<Vec<&str>>();
        let address = after("address").first().copied().filter(|address| has_port(address));
        let finished = words.contains(&"finished").then(|| digits("finished", &after("finished")));
        let join = Join {
            address: address.ok_or(JoinError::BadLine("address"))?.to_owned(),
            fingerprint: digits("cert", &after("cert"))?,
            secret: Secret(digits("secret", &after("secret"))?),
            finished: finished.transpose()?.map(u64::from_be_bytes),
        };
        if digits("check", &after("check"))? == join.check() { Ok(join) } else { Err(JoinError::Altered) }
    }
}

/// The words of the text, without what editors, mail, spreadsheets and terminals put around them.
fn plain_words(file: &str) -> String {
    const KEYWORDS: [&str; 7] = [OPENING, "address", "cert", "secret", "check", "finished", "end"];
    let mut bytes = file.bytes();
    let mut text = String::new();
    while let Some(byte) = bytes.next() {
        match byte {
            // A colour code ends at its first letter, and so does a line end that is spelled `\n`.
            0x1b | b'\\' => text.extend(bytes.find(|&byte| byte.is_ascii_alphabetic() || byte <= b' ').map(|_| ' ')),
            b'!'..=b'~' if !b"<>\"'`,;|*".contains(&byte) => text.push(char::from(byte)),
            _ => text.push(' '),
        }
    }
    let keyword = |word| KEYWORDS.into_iter().find(|known| known.eq_ignore_ascii_case(word)).unwrap_or(word);
    text.split_whitespace().flat_map(|word| [keyword(word), " "]).collect()
}

fn has_port(address: &str) -> bool {
    address.rsplit_once(':').is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok())
}

/// A hexadecimal field, which may have been wrapped into several words.
fn digits<const N: usize>(key: &'static str, words: &[&str]) -> Result<[u8; N], JoinError> {
    let mut text = String::new();
    let mut bytes = [0; N];
    for word in words {
        if text.len() < 2 * N {
            text += word;
        }
    }
    hex::decode_to_slice(text, &mut bytes).map(|()| bytes).map_err(|_| JoinError::BadLine(key))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Credentials;

    #[test]
    fn it_survives_mail_and_pasting() {
        let mut join = Credentials::generate().unwrap().join("[::1]:7459".into());
        join.finished = Some(7);
        let text = join.to_text();
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let mailed =
            format!("Here is the mexwave-join file:\r\n> {}\r\nMy address is below.", text.replace('\n', "\r\n> "));
        let wrapped = format!("{}\n{}", &text[..60], &text[60..]);
        for bytes in [utf16, mailed.into(), wrapped.into(), text.replace('\n', "\u{a0}").into(), text.repeat(2).into()]
        {
            assert_eq!(Join::parse(&bytes), Ok(join.clone()));
        }
        for line_end in [",\n", ";\r\n", "\\r\\n", " \\\n", "\x1b[0m\n\x1b[1;32m"] {
            assert_eq!(Join::parse(text.replace('\n', line_end).as_bytes()), Ok(join.clone()), "{line_end:?}");
        }
        assert_eq!(Join::parse(text.to_uppercase().as_bytes()), Ok(join));
    }

    #[test]
    fn damage_is_named() {
        let join = Credentials::generate().unwrap().join("host:1".into());
        let parse = |text: String| Join::parse(text.as_bytes()).unwrap_err();
        assert_eq!(parse("hello".into()), JoinError::NotAJoinFile);
        assert_eq!(parse(join.to_text().replace("join 1", "join 2")), JoinError::OtherVersion);
        assert_eq!(parse(join.to_text()[..120].into()), JoinError::BadLine("secret"));
        assert_eq!(parse(join.to_text().replace(&hex::encode(join.secret.0), &"0".repeat(48))), JoinError::Altered);
        assert_eq!(parse(join.to_text() + &join.to_text().replace("host", "other")), JoinError::Several);
        assert!(!format!("{join:?}").contains(&format!("{:?}", join.secret.0)));
    }
}
