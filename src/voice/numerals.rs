//! Whole numbers to words, by a language's rules. `languages/en/speaking.toml` explains the notation.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;

pub const CARDINAL: &str = "cardinal";
pub const YEAR: &str = "year";

/// Named sets of rules, such as `cardinal` and `ordinal`.
#[derive(Deserialize)]
pub struct Numerals(HashMap<String, BTreeMap<Start, String>>);

/// The first number that a rule is for, and what it divides by.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
struct Start {
    from: u64,
    divisor: u64,
}

impl TryFrom<String> for Start {
    type Error = std::num::ParseIntError;

    fn try_from(key: String) -> Result<Self, Self::Error> {
        let (from, divisor) = key.split_once('/').map_or((&*key, None), |(from, divisor)| (from, Some(divisor)));
        let from: u64 = from.parse()?;
        Ok(Self { from, divisor: divisor.map_or(Ok(10_u64.pow(from.max(1).ilog10())), str::parse)? })
    }
}

impl Numerals {
    /// Digits, where the set has no rule for the number.
    pub fn say(&self, set: &str, number: u64) -> String {
        static CHOICE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[([^|\]]*)\|?([^\]]*)\]").unwrap());
        static PART: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([nqr])(?::([a-z_]+))?\}").unwrap());

        let rule = self.0.get(set).and_then(|rules| rules.iter().rfind(|(start, _)| start.from <= number));
        let Some((start, template)) = rule else { return number.to_string() };
        let (quotient, remainder) = (number / start.divisor, number % start.divisor);
        let chosen = CHOICE.replace_all(template, if remainder > 0 { "$1" } else { "$2" });
        let say_part = |part: &Captures| {
            let value = match &part[1] {
                "q" => quotient,
                "r" => remainder,
                _ => number,
            };
            self.say(part.get(2).map_or(set, |set| set.as_str()), value)
        };
        PART.replace_all(&chosen, say_part).into_owned()
    }

    pub fn say_digits(&self, digits: &str) -> String {
        let digits = digits.chars().filter_map(|digit| digit.to_digit(10));
        digits.map(|digit| self.say(CARDINAL, digit.into())).collect::<Vec<_>>().join(" ")
    }
}

/// The value of digits, or of a Roman numeral made of I, V and X.
pub fn value(numeral: &str) -> Option<u64> {
    let worth = |letter| [('I', 1), ('V', 5), ('X', 10)].iter().find(|(known, _)| *known == letter).map(|pair| pair.1);
    numeral.parse().ok().or_else(|| {
        let letters: Vec<i64> = numeral.chars().map(worth).collect::<Option<_>>()?;
        let subtracted: i64 = letters.windows(2).filter(|pair| pair[0] < pair[1]).map(|pair| pair[0]).sum();
        (letters.iter().sum::<i64>() - 2 * subtracted).try_into().ok().filter(|value| *value > 0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Language;
    use crate::voice::speaking::SPEAKING;

    #[test]
    fn an_independent_parser_reads_back_every_cardinal() {
        let mut random = fastrand::Rng::with_seed(7);
        for language in Language::all() {
            let Some(parser) = text2num::get_interpreter_for(language.code()) else { continue };
            for number in (0..130).chain((0..300).map(|_| random.u64(..1_000_000))) {
                let words = SPEAKING.get(language).numerals.say(CARDINAL, number);
                assert_eq!(text2num::text2digits(&words, &parser).ok(), Some(number.to_string()), "{words}");
            }
        }
    }

    #[test]
    fn roman_numerals_have_values() {
        assert_eq!(["XIV", "VIII", "IX", "12", "M", ""].map(value), [Some(14), Some(8), Some(9), Some(12), None, None]);
    }
}
