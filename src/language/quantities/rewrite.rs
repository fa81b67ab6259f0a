//! Writes spoken numbers as digits, the way sources write them.

use super::Form;
use super::numerals::{Numeral, tidy};
use super::reader::Reader;
use crate::language::Language;

/// "Nineteen forty three" becomes "1943" and "three point five million" "3.5 million".
/// A lone "one", ordinals, fractions, decades and compounds such as "tenfold" stay as they are.
pub fn to_digits(text: &str, language: Language) -> String {
    let reader = Reader::new(text, language);
    let mut written = String::new();
    let mut copied = 0;
    for quantity in reader.quantities().into_iter().filter(|quantity| quantity.form == Form::Number) {
        let mut at = reader.tokens.partition_point(|token| token.span.start < quantity.span.start);
        while reader.tokens.get(at).is_some_and(|token| token.span.end <= quantity.span.end) {
            let numeral = reader.numeral(at);
            if let Some(numeral) = numeral.filter(|numeral| is_rewritten(&reader, numeral)) {
                let span = reader.span(numeral.start, numeral.end);
                written.push_str(text.get(copied..span.start).unwrap_or_default());
                written.push_str(&digits(&reader, &numeral));
                copied = span.end;
            }
            at = numeral.map_or(at + 1, |numeral| numeral.end);
        }
    }
    written + &text[copied..]
}

fn is_rewritten(reader: &Reader, numeral: &Numeral) -> bool {
    let has_ending = reader.text[reader.span(numeral.start, numeral.end).end..].starts_with(char::is_alphabetic);
    numeral.is_spoken() && !numeral.ordinal && numeral.value != 1.0 && !has_ending
}

fn digits(reader: &Reader, numeral: &Numeral) -> String {
    let keeps_scale_word = numeral.scale >= 1e6 && numeral.value / numeral.scale < 1000.0;
    let value = if keeps_scale_word { tidy(numeral.value / numeral.scale) } else { numeral.value };
    let mut digits = value.to_string();
    let whole = digits.find('.').unwrap_or(digits.len());
    digits = digits.replace('.', &reader.words.decimal_mark.to_string());
    // Four digits may be a year, which takes no mark.
    if whole > 4 {
        (1..=(whole - 1) / 3).for_each(|group| digits.insert(whole - 3 * group, reader.words.group_mark));
    }
    if keeps_scale_word {
        let word = (numeral.start..numeral.end).rfind(|&at| reader.tokens[at].is_word()).unwrap_or(numeral.start);
        digits = format!("{digits} {}", &reader.text[reader.span(word, numeral.end)]);
    }
    digits
}
