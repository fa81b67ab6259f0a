use super::Agreement::{Agrees, Close, Differs};
use super::*;

const EN: Language = Language::ENGLISH;
const DE: Language = Language::GERMAN;

/// "Length ~5..6 ft": kind, bound, value or range, then the unit or the counted stem. A `'` marks an open century.
fn describe(quantity: &Quantity) -> String {
    let bound = match quantity.bound {
        Bound::Exact => "",
        Bound::About => "~",
        Bound::AtLeast => ">",
        Bound::AtMost => "<",
    };
    let open = if quantity.century_open { "'" } else { "" };
    let round = |value: f64| (value * 100.0).round() / 100.0;
    let upper = quantity.upper.map(|upper| format!("..{}", round(upper))).unwrap_or_default();
    let noun = quantity.unit.map(|unit| unit.symbol).or(quantity.counted.as_deref()).unwrap_or_default();
    format!("{:?} {bound}{open}{}{upper} {noun}", quantity.kind, round(quantity.value)).trim_end().to_owned()
}

/// Each line of `table` is `text => descriptions`.
fn check(language: Language, table: &str) {
    let mut wrong = Vec::new();
    for line in table.trim().lines() {
        let (text, expected) = line.split_once("=>").unwrap();
        let found = find(text.trim(), language).iter().map(describe).collect::<Vec<_>>().join(", ");
        if found != expected.trim() {
            wrong.push(format!("{} but found: {found}", line.trim()));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn english_numbers() {
    check(
        EN,
        "forty three => Count 43
        seven ruined castles => Count 7 castl
        over 14,000 outfits => Count >14000 outfit
        17 786 419 people => Count 17786419 peopl
        a billion => Count 1000000000
        half a million visitors => Count 500000 visitor
        a quarter of a million => Count 250000
        a dozen eggs => Count 12 egg
        like 1.1 million => Count ~1100000
        five point three => Count 5.3
        two and a half million => Count 2500000
        three hundred and twelve thousand five hundred => Count 312500
        a good two hundred => Count ~200
        between two hundred and three hundred ships => Count 200..300 ship
        three to five million => Count 3000000..5000000
        forty or so => Count ~40
        it has one moon => Count 1 moon
        around 1500 soldiers => Count ~1500 soldier
        they won 24–10 => Count 24, Count 10
        the third largest => Ordinal 3
        Spain's twenty-first king => Ordinal 21
        its 50th season => Ordinal 50",
    );
}

#[test]
fn english_measures_and_shares() {
    check(
        EN,
        "$37.6 billion => Money 37600000000 USD
        £5m => Money 5000000 GBP
        between $5 and $10 => Money 5..10 USD
        45 quid => Money 45 GBP
        20 dollars a month => Money 20 USD
        up to 1.5 m (4.9 ft) => Length <1.5 m, Length 4.9 ft
        a 300-foot tower => Length 300 ft
        five foot six => Length 5.5 ft
        about a mile => Length ~1 mi
        5,500,000 km2 => Area 5500000 km²
        minus forty degrees => Temperature -40 °
        at -5 °C => Temperature -5 °C
        sixty miles an hour => Speed 60 mph
        half an hour => Duration 0.5 h
        two centuries => Duration 2 century
        3 litres and 2kg => Volume 3 l, Mass 2 kg
        six to nine percent => Percent 6..9 %
        5%-10% => Percent 5..10 %
        over a third of them => Percent >33.33 %
        two-thirds => Percent 66.67 %
        half the town => Percent 50 %
        one in five => Percent 20 %
        ten times, tenfold, twice => Factor 10 x, Factor 10 x, Factor 2",
    );
}

#[test]
fn english_dates() {
    check(
        EN,
        "nineteen forty-three => Year 1943
        twenty fifteen => Year 2015
        nineteen oh five => Year 1905
        two thousand and nine => Year 2009
        the 1996 elections => Year 1996
        In 2000 prices rose => Year 2000
        around 1900 => Year ~1900
        before 1950 => Year <1950
        (1031–1095) => Year 1031..1095
        the 2001–02 season => Year 2001..2002
        in 73 => Year '73
        back in '97 => Year '97
        in eighty eight => Year '88
        not till 43. => Year '43
        in 476 => Year 476
        in 40 countries => Count 40 countri
        the mid-1920s => Year 1920..1929
        the nineteen sixties => Year 1960..1969
        the '80s => Year '80..89
        the 1800s => Year 1800..1899
        an 11th-century church => Year 1000..1099
        the 18th and 19th centuries => Year 1700..1899
        44 BC => Year -44
        384–322 BC => Year -384..-322
        AD 79 => Year 79
        7 January 1943 => Day 7, Month 1, Year 1943
        May 5th, 1821 => Month 5, Day 5, Year 1821
        the fourth of July => Day 4, Month 7
        2022-11-30 => Year 2022, Month 11, Day 30",
    );
}

#[test]
fn german_quantities() {
    check(
        DE,
        "1.230 Brücken => Count 1230 bruck
        zwölfhundert alte Häuser => Count 1200 haus
        rund 3,5 Millionen => Count ~3500000
        so 'ne Billion => Count ~1000000000000
        eine Milliarde => Count 1000000000
        eine halbe Million Leute => Count 500000 leut
        knapp 2 Mio. Euro => Money ~2000000 EUR
        20 US-Dollar im Monat => Money 20 USD
        anderthalb Stunden => Duration 1.5 h
        zweieinhalb Kilo => Mass 2.5 kg
        rund einen Monat => Duration ~1 month
        ein Meter achtzig => Length 1.8 m
        drei Komma fünf Prozent => Percent 3.5 %
        jeder Fünfte => Percent 20 %
        gut zwei Drittel => Percent ~66.67 %
        mehr als die Hälfte => Percent >50 %
        doppelt so groß, zehnmal so alt => Factor 2, Factor 10 x
        neunzehnhundertvierzig => Year 1940
        er wurde 2013 Mitglied => Year 2013
        2000 Teile => Count 2000 teil
        der ist von 92, oder? => Year '92
        in den Zwanzigern => Year '20..29
        in den 1980er-Jahren => Year 1980..1989
        im 19. Jahrhundert => Year 1800..1899
        753 v. Chr. => Year -753
        am 7. Januar 1943 => Day 7, Month 1, Year 1943
        am dritten Oktober => Day 3, Month 10
        30.11.2022 => Day 30, Month 11, Year 2022
        der 3. Platz => Ordinal 3
        es waren 12. Dann kam er => Count 12",
    );
}

#[test]
fn what_only_looks_like_a_quantity() {
    check(
        EN,
        "the one who left, no one knows which one =>
        one day we may march =>
        GPT-3, the A380, 3D and 5G =>
        Apollo 11 landed =>
        as shown.[12][note 3]:121–122 =>
        wait a second, first we eat =>
        a third term =>
        hundreds of them, a few thousand =>
        in her late twenties =>
        at 10:30 or three fifty =>
        version 1.2.3 =>",
    );
    check(DE, "ein Haus, eine Frau und ein Jahr =>\neinmal ist einfach =>\nGPT-3.5 =>\nwir achten auf Millionen =>");
}

#[test]
fn spans_hold_the_unit_but_not_the_hedge() {
    let text = "Für über 3,5 Millionen Euro, or about $2 billion";
    let spans = |language| {
        let found = find(text, language);
        found.iter().map(|q| (&text[q.span.clone()], &text[q.number_span.clone()])).collect::<Vec<_>>()
    };
    assert_eq!(spans(DE)[0], ("3,5 Millionen Euro", "3,5 Millionen"));
    assert_eq!(spans(EN)[1], ("$2 billion", "2 billion"));
}

fn check_agreement(expected: Option<Agreement>, pairs: &[(&str, &str)]) {
    let judge = |(claimed, stated): &(&str, &str)| compare(&find(claimed, EN)[0], &find(stated, EN)[0]);
    let wrong: Vec<_> = pairs.iter().map(|pair| (pair, judge(pair))).filter(|(_, got)| *got != expected).collect();
    assert!(wrong.is_empty(), "expected {expected:?}: {wrong:?}");
}

#[test]
fn conversions_and_fair_rounding_agree() {
    check_agreement(
        Some(Agrees),
        &[
            ("5 feet", "1.5 m"),
            ("1,050 Fahrenheit", "565 °C"),
            ("212 degrees", "100 °C"),
            ("ten pounds", "4.5 kg"),
            ("ten pounds", "£10"),
            ("700,000", "711,988"),
            ("over a third", "35.7%"),
            ("half", "48%"),
            ("15,000 outfits", "over 14,000 outfits"),
            ("seven percent", "six to nine percent"),
            ("around 1900", "1901"),
            ("in 43", "1943"),
            ("it was 86", "1986"),
            ("the twenties", "1927"),
            ("1066", "the 11th century"),
            ("1095", "1031–1095"),
            ("before 1950", "1943"),
            ("in 44", "44 BC"),
            ("1,600", "1,600 mm"),
        ],
    );
}

#[test]
fn small_misses_and_understatements_are_close() {
    check_agreement(
        Some(Close),
        &[
            ("330 metres", "312 metres"),
            ("a million", "1.4 million"),
            ("about five ships", "six ships"),
            ("over 100", "900"),
            ("1060", "1031–1095"),
            ("like 1984", "1986"),
            ("20 cm", "up to 1.5 m"),
            ("5 to 8 percent", "7 to 12 percent"),
            ("2 °C", "3 °C"),
        ],
    );
}

#[test]
fn wrong_values_differ() {
    check_agreement(
        Some(Differs),
        &[
            ("1944", "1943"),
            ("like 1984", "1969"),
            ("in 56", "1943"),
            ("the sixties", "1985"),
            ("the 12th century", "1066"),
            ("1031–1080", "1031–1095"),
            ("thirteen states", "fourteen states"),
            ("ten states", "eleven states"),
            ("every four years", "every five years"),
            ("about 2,000", "over 14,000"),
            ("a million", "over 14,000"),
            ("over half", "20%"),
            ("up to 20 cm", "up to 1.5 m"),
            ("5 miles", "5 km"),
            ("$3 million", "$3 billion"),
            ("the second", "the third"),
            ("in March", "in April"),
            ("80", "40 percent"),
        ],
    );
}

#[test]
fn different_kinds_are_not_compared() {
    check_agreement(
        None,
        &[
            ("$5", "€5"),
            ("£5", "2 kg"),
            ("5 km", "5 kg"),
            ("seven castles", "1907"),
            ("seven castles", "7 km"),
            ("he was 56", "1943"),
            ("1,600", "1.6 m"),
        ],
    );
}

#[test]
fn spoken_numbers_become_digits() {
    for (language, spoken, written) in [
        (EN, "in nineteen forty three, I think", "in 1943, I think"),
        (EN, "three point five million", "3.5 million"),
        (EN, "fourteen thousand outfits and a hundred hats", "14,000 outfits and 100 hats"),
        (EN, "six to nine percent", "6 to 9 percent"),
        (DE, "drei Komma fünf Millionen seit neunzehnhundertvierzig", "3,5 Millionen seit 1940"),
        (DE, "zweihunderttausend Leute, anderthalb Jahre", "200.000 Leute, 1,5 Jahre"),
    ] {
        assert_eq!(to_digits(spoken, language), written);
    }
    let unchanged = "the third one has one tenfold and two thirds, one in five in the nineteen sixties, 1.50 m";
    assert_eq!(to_digits(unchanged, EN), unchanged);
    assert_eq!(to_digits("ein Haus, zehnmal", DE), "ein Haus, zehnmal");
}

#[test]
fn any_jumble_gives_ordered_spans_that_agree_with_themselves() {
    let pieces: Vec<_> =
        "0 1 07 19 1943 3,5 1.000 99999999999999999999 a one ein twenty third half hundred million Mio. \
        point Komma and to between in of - – . : / [ ] ' $ % ° m ft s er th May BC century zehnmal minus jeder İ ½ über"
            .split_whitespace()
            .collect();
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..3000 {
        let piece = |_| [pieces[random.usize(..pieces.len())], if random.u8(..4) == 0 { "" } else { " " }].concat();
        let text: String = (0..7).map(piece).collect();
        let language = [EN, DE][round % 2];
        let mut end = 0;
        for quantity in find(&text, language) {
            let Quantity { span, number_span, .. } = &quantity;
            assert!(end <= span.start && span.start <= number_span.start && number_span.end <= span.end, "{text}");
            assert!(text.get(span.clone()).is_some() && quantity.value <= quantity.highest(), "{text}");
            assert_eq!(compare(&quantity, &quantity), Some(Agrees), "{text}");
            end = span.end;
        }
        assert!(!to_digits(&text, language).is_empty());
    }
}
