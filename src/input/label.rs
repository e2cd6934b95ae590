//! The words that stand before data: a label such as `moves =`, or a title above it. They are dropped, so they must not
//! change what the data means.

use mexwave_games::Family;

use super::quoted;

/// Words that may make the data a list of what is left out, wherever they stand.
const NEGATIONS: &str = "not except excepting but without exclude excluded excludes excluding excl exclusions forbid \
    forbidden banned illegal invalid disallow disallowed prohibited complement neither nor never omit omitted skip unless \
    cannot";
/// Words that do the same only at the end of a label. A title may well be "No".
const LAST_NEGATIONS: &str = "no minus besides";
/// Words that make the data a bound or a rule, if it is one or two numbers or they stand in a short title.
const BOUNDS: &str = "max maximum min minimum largest smallest limit bound upto atmost atleast mod modulo modulus";
/// Words that make the next number a bound.
const LEAD_INS: &str = "most least to under below above over than from until through between of every range";
/// Names that are plainly those of a variable, so that they need no note.
const VARIABLES: &str = "ans out moves move take takes set list data values heap heaps piles stones position board grid \
    matrix widths heights";

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// The runs of letters and of digits, in lower case. A capital after a small letter begins a word, as in `maxTake`.
fn words(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let joins = |a: &char, b: &char| {
        a.is_numeric() && b.is_numeric()
            || a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    };
    let runs = letters.chunk_by(joins).filter(|run| run[0].is_alphanumeric());
    runs.map(|run| run.iter().collect::<String>().to_lowercase()).collect()
}

fn refusal(text: &str, culprit: &str) -> String {
    format!(
        "{} in {} may change what follows, and no such words are understood; give just the data, written out in full",
        quoted(culprit),
        quoted(text.trim())
    )
}

/// The first word that may change the meaning of what follows. Bounds count only `with_bounds`.
fn culprit(text: &str, with_bounds: bool) -> Option<String> {
    let words = words(text);
    let is_negation = |pair: &&[String]| {
        pair[0].ends_with('n') && pair[1] == "t" || pair[0] == "non" && is_among(VARIABLES, &pair[1])
    };
    let of_two_words = words.windows(2).find(is_negation).map(|pair| pair.join(if pair[1] == "t" { "'" } else { "-" }));
    let word = words.iter().find(|word| is_among(NEGATIONS, word) || with_bounds && is_among(BOUNDS, word));
    word.or(words.last().filter(|word| with_bounds && is_among(LEAD_INS, word))).cloned().or(of_two_words)
}

/// Fails if a title may change the meaning of the data below it.
pub(super) fn check_title(title: &str) -> Result<(), String> {
    culprit(title, words(title).len() <= 2).map_or(Ok(()), |word| Err(refusal(title, &word)))
}

/// The sign that makes `=` a comparison or an update, as in `m <= 3` or `S -= {2}`, or that negates a name.
fn operator(name: &str) -> Option<char> {
    let anywhere = name.chars().find(|&sign| "!\u{ac}\u{2260}\u{2264}\u{2265}\u{2209}\u{2216}".contains(sign));
    let mut backwards = name.chars().rev();
    let last = backwards.next().filter(|&sign| match sign {
        // It may close a type, as in `Vec<u64>`.
        '>' => !name.contains('<'),
        '<' | '-' | '+' | '~' | '\\' => true,
        _ => "*/^|&%".contains(sign) && backwards.next() == Some(' '),
    });
    anywhere.or(last)
}

/// Fails if a label may change the meaning of the `data` after it. Unless it is plainly a variable, a note names it.
pub(super) fn check_label(label: &str, data: &str) -> Result<Option<String>, String> {
    // Before it may stand the prompt of an interpreter, and after it the colon of `:=`.
    let name = label.trim_start_matches(['>', '?', '$', ' ', '\t']).trim_end_matches([':', '$', ' ', '\t']);
    let words = words(name);
    let is_short = data.split(|c: char| !c.is_numeric()).filter(|digits| !digits.is_empty()).nth(2).is_none();
    let last_negation = || words.last().filter(|word| is_among(LAST_NEGATIONS, word)).cloned();
    if let Some(culprit) = operator(name).map(String::from).or_else(|| culprit(name, is_short)).or_else(last_negation) {
        return Err(refusal(label, &culprit));
    }
    let letters: Vec<&str> =
        words.iter().map(String::as_str).filter(|word| !word.starts_with(char::is_numeric)).collect();
    let joined = letters.join("-");
    let is_variable =
        joined.chars().count() <= 2 || is_among(VARIABLES, &joined) || Family::from_name(&joined).is_some();
    Ok((!is_variable).then(|| format!("{} was taken for a label", quoted(name))))
}
