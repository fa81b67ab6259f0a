//! Turns digits, signs and abbreviations into the words that a person would say.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::numerals::{self, CARDINAL, YEAR};
use super::speaking::{Noun, Pattern, SPEAKING, Speaking};
use crate::language::{Language, words};

/// Bare numbers in this range are read as years.
const YEARS: RangeInclusive<u64> = 1010..=2099;
/// Longer runs of digits are read one by one.
const MAX_DIGITS: usize = 15;

static SPELLERS: LazyLock<HashMap<Language, Speller>> =
    LazyLock::new(|| Language::all().map(|language| (language, Speller::new(SPEAKING.get(language)))).collect());

pub fn spell_out(text: &str, language: Language) -> String {
    SPELLERS[&language].spell_out(text)
}

struct Speller {
    speaking: &'static Speaking,
    patterns: Vec<(Regex, &'static str)>,
    quantity: Regex,
    /// A number as this language writes it: the whole part, and the decimals.
    well_formed: Regex,
    expansion: Regex,
}

impl Speller {
    fn new(speaking: &'static Speaking) -> Self {
        let compile = |pattern: &str| {
            let pattern = speaking.lists.iter().fold(pattern.replace(r"\d", "[0-9]"), |pattern, (name, list)| {
                let choices: Vec<_> = list.split(',').map(str::trim).collect();
                pattern.replace(&format!("{{{name}}}"), &format!("(?:{})", choices.join("|")))
            });
            Regex::new(&pattern).unwrap_or_else(|error| panic!("speaking.toml: {error}"))
        };
        let grouped = format!(r"[1-9]\d{{0,2}}(?:[{}]\d{{3}})+", regex::escape(&speaking.group_marks));
        let number = format!(r"(?:{grouped}\b|\d+)(?:[.,]\d+)*");
        let currency = any_of(speaking.currencies.written_forms());
        let scale = any_of(speaking.scales.written_forms());
        let nouns = [&speaking.units, &speaking.currencies, &speaking.money_scales];
        let unit = any_of(nouns.into_iter().flat_map(|nouns| nouns.written_forms()));
        Self {
            speaking,
            patterns: speaking.patterns.iter().map(|Pattern(find, say)| (compile(find), say.as_str())).collect(),
            quantity: compile(&format!(
                r"(?<minus>(?:^|[ (])[-−])?(?:(?<currency>{currency}) ?)?(?<first>{number})(?:(?:-| ?– ?)\p{{Sc}}?(?<second>{number}))?(?: ?(?<scale>{scale}))?(?:[ -]?(?<unit>{unit}))?"
            )),
            well_formed: compile(&format!(r"^({grouped}|\d+)(?:[{}](\d+))?$", speaking.decimal_mark)),
            expansion: compile(&format!(r"(^|[^\w.])({})", any_of(speaking.expansions.keys().map(String::as_str)))),
        }
    }

    fn spell_out(&self, text: &str) -> String {
        let text = self.patterns.iter().fold(text.to_owned(), |text, (find, say)| {
            find.replace_all(&text, |found: &Captures| self.fill(say, found)).into_owned()
        });
        // Spaces keep the words off letters that touched the digits, as in "A380".
        let text = self.quantity.replace_all(&text, |found: &Captures| {
            format!(" {} ", self.say_quantity(found, &text[found.get_match().end()..]))
        });
        let expand = |found: &Captures| format!("{}{}", &found[1], self.speaking.expansions[&found[2]]);
        self.expansion.replace_all(&text, expand).replace("- ", " ").replace(" -", " ")
    }

    /// `{1}` in the template is what group 1 found, and `{1:ordinal}` is that number in words.
    fn fill(&self, template: &str, found: &Captures) -> String {
        static SLOT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([0-9])(?::([a-z_]+))?\}").unwrap());
        let fill_slot = |slot: &Captures| {
            let text = slot[1].parse().ok().and_then(|group| found.get(group)).map_or("", |group| group.as_str());
            match (slot.get(2), numerals::value(text)) {
                (Some(set), Some(number)) => self.speaking.numerals.say(set.as_str(), number),
                _ => text.to_owned(),
            }
        };
        SLOT.replace_all(template, fill_slot).into_owned()
    }

    fn say_quantity(&self, found: &Captures, after: &str) -> String {
        let speaking = self.speaking;
        let part = |name| found.name(name).map(|part| part.as_str());
        let (first, second, written_unit) = (&found["first"], part("second"), part("unit"));
        let currency = part("currency").and_then(|written| speaking.currencies.get(written));
        let money_scale = currency.and(written_unit).and_then(|written| speaking.money_scales.get(written));
        let scale = part("scale").and_then(|written| speaking.scales.get(written)).or(money_scale);
        let money = currency.or_else(|| speaking.currencies.get(written_unit?));
        let unit = money.or_else(|| speaking.units.get(written_unit?));

        let mut said = Vec::new();
        said.extend(part("minus").map(|_| speaking.minus.clone()));
        let price = first.split_once(speaking.decimal_mark).filter(|(_, cents)| cents.len() == 2);
        if let (Some(money), Some((whole, cents)), None, None) = (money, price, second, scale) {
            said.push(self.say_count(whole, money));
            said.extend(
                cents.parse().ok().filter(|cents| *cents > 0).map(|cents| speaking.numerals.say(CARDINAL, cents)),
            );
            return said.join(" ");
        }

        let mut nouns = scale.into_iter().chain(unit);
        let counts = words::split(after).first().is_some_and(|next| speaking.counted.contains(&next.lower));
        let may_be_year = scale.is_none() && unit.is_none() && !(counts && after.starts_with(' '));
        if second.is_some() {
            said.extend([self.say_number(first, may_be_year), speaking.range.clone()]);
        }
        let last = second.unwrap_or(first);
        said.push(nouns.next().map_or_else(|| self.say_number(last, may_be_year), |noun| self.say_count(last, noun)));
        said.extend(nouns.map(|Noun(_, plural)| plural.clone()));
        // "5k" without a currency is neither money nor a unit.
        said.extend(written_unit.filter(|_| unit.is_none()).map(str::to_owned));
        said.join(" ")
    }

    fn say_count(&self, number: &str, Noun(one, plural): &Noun) -> String {
        if number == "1" { one.clone() } else { format!("{} {plural}", self.say_number(number, false)) }
    }

    fn say_number(&self, written: &str, may_be_year: bool) -> String {
        let Speaking { numerals, marks, decimal_mark, .. } = self.speaking;
        if let Some(year) = written.parse().ok().filter(|year| may_be_year && YEARS.contains(year)) {
            return numerals.say(YEAR, year);
        }
        let mark = |mark: char| marks.get(&mark).map_or_else(|| format!("{mark} "), |word| format!(" {word} "));
        match self.well_formed.captures(written) {
            Some(parts) => {
                let decimals = parts.get(2).map(|digits| mark(*decimal_mark) + &numerals.say_digits(digits.as_str()));
                self.say_whole(&parts[1]) + &decimals.unwrap_or_default()
            }
            // A version such as 1.2.3, or a list without spaces.
            None => written
                .split_inclusive(['.', ','])
                .map(|piece| {
                    self.say_whole(piece)
                        + &piece.chars().filter(char::is_ascii_punctuation).map(mark).collect::<String>()
                })
                .collect(),
        }
    }

    fn say_whole(&self, written: &str) -> String {
        let digits: String = written.chars().filter(char::is_ascii_digit).collect();
        match digits.parse() {
            Ok(number) if digits.len() <= MAX_DIGITS && !digits.starts_with('0') => {
                self.speaking.numerals.say(CARDINAL, number)
            }
            _ => self.speaking.numerals.say_digits(&digits),
        }
    }
}

/// A pattern for any of the forms, the longest first, that does not stop inside a word.
fn any_of<'a>(forms: impl Iterator<Item = &'a str>) -> String {
    let mut forms: Vec<_> = forms.collect();
    forms.sort_by_key(|form| Reverse(form.len()));
    let whole = |form: &&str| regex::escape(form) + if form.ends_with(char::is_alphabetic) { r"\b" } else { "" };
    forms.iter().map(whole).collect::<Vec<_>>().join("|")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::voice::clean::for_speech;

    fn assert_spoken(language: Language, cases: &[(&str, &str)]) {
        let spoken = |written| for_speech(&spell_out(written, language));
        let wrong: Vec<_> = cases.iter().filter(|case| spoken(case.0) != case.1).map(|case| spoken(case.0)).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn english_numbers_years_and_dates() {
        assert_spoken(
            Language::ENGLISH,
            &[
                ("0, 17 and 1,230,045.", "zero, seventeen and one million two hundred and thirty thousand forty-five."),
                ("3.14 or -0.5", "three point one four or minus zero point five"),
                ("1943, 1905, 1800", "nineteen forty-three, nineteen oh five, eighteen hundred"),
                ("2000, 2007, 2019", "two thousand, two thousand and seven, twenty nineteen"),
                ("1234 people", "one thousand two hundred and thirty-four people"),
                ("the 1960s, '80s and 1800s", "the nineteen sixties, eighties and eighteen hundreds"),
                ("3rd, 20th, 42nd, 100th", "third, twentieth, forty-second, one hundredth"),
                ("on 7 January 1943", "on the seventh of January nineteen forty-three"),
                ("July 20, 1969", "July twentieth, nineteen sixty-nine"),
                ("1989-11-09", "November ninth, nineteen eighty-nine"),
                ("1914–18, 10-12", "nineteen fourteen to eighteen, ten to twelve"),
                ("at 9:05 or 14:00", "at nine oh five or fourteen o'clock"),
                ("Henry VIII, World War II", "Henry the eighth, World War two"),
                ("the A380, COVID-19, 007", "the A three hundred and eighty, COVID nineteen, zero zero seven"),
                ("version 1.2.3", "version one point two point three"),
            ],
        );
    }

    #[test]
    fn english_money_and_units() {
        assert_spoken(
            Language::ENGLISH,
            &[
                ("$37.6 billion.", "thirty-seven point six billion dollars."),
                ("£1, €3.50, $5m", "one pound, three euros fifty, five million dollars"),
                ("$10–$20", "ten to twenty dollars"),
                ("12% or 5–7 km²", "twelve percent or five to seven square kilometres"),
                ("1 m, 1912 m, 3 men", "one metre, one thousand nine hundred and twelve metres, three men"),
                ("−40 °C at 90 km/h", "minus forty degrees Celsius at ninety kilometres per hour"),
                ("a 5k run, e.g. Dr. Who & co", "a five k run, for example Doctor Who and co"),
            ],
        );
    }

    #[test]
    fn german_formats() {
        assert_spoken(
            Language::GERMAN,
            &[
                ("1.230 und 21", "eintausendzweihundertdreißig und einundzwanzig"),
                ("3,5 Millionen", "drei Komma fünf Millionen"),
                ("1 Mio. €, 2 Mrd. Euro", "eine Million Euro, zwei Milliarden Euro"),
                ("1 000 000 oder 101.000", "eine Million oder einhunderteintausend"),
                ("1943, 2019", "neunzehnhundertdreiundvierzig, zweitausendneunzehn"),
                ("1200 Meter", "eintausendzweihundert Meter"),
                ("die 1960er und in den 80ern", "die neunzehnhundertsechziger und in den achtzigern"),
                ("am 7. Januar", "am siebten Januar"),
                ("der 3. Mann in der 21. Minute", "der dritte Mann in der einundzwanzigsten Minute"),
                ("Stand: 1. Mai", "Stand: erster Mai"),
                ("am 09.11.1989", "am neunten November neunzehnhundertneunundachtzig"),
                ("Es waren 7. Dann 8.", "Es waren sieben. Dann acht."),
                ("1 km, 1 t, 12,50 €, 5 %", "ein Kilometer, eine Tonne, zwölf Euro fünfzig, fünf Prozent"),
                ("um 14:30 Uhr, z. B. ca. 3–4", "um vierzehn Uhr dreißig, zum Beispiel circa drei bis vier"),
                ("Ludwig XIV. starb", "Ludwig der vierzehnte starb"),
            ],
        );
    }

    #[test]
    fn no_digit_survives_any_jumble() {
        let pieces =
            ["0", "1", "7", "20", "1999", "99999999999", ".", ",", " ", "-", "–", ":", "$", "%", "m", "th", "s", "ä"];
        let mut random = fastrand::Rng::with_seed(3);
        for language in Language::all() {
            for _ in 0..500 {
                let text: String = (0..8).map(|_| pieces[random.usize(..pieces.len())]).collect();
                assert!(!spell_out(&text, language).contains(|c: char| c.is_ascii_digit()), "{text}");
            }
        }
    }
}
