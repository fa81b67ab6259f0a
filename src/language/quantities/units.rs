//! Units and their sizes. What they are called is in each language's `quantities.toml`.

use std::str::FromStr;

use super::Kind::{self, Area, Duration, Factor, Length, Mass, Money, Percent, Speed, Temperature, Volume};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub symbol: &'static str,
    pub kind: Kind,
    /// In the base unit of its kind.
    size: f64,
    /// What it reads where the base unit reads zero.
    zero: f64,
}

const fn unit(symbol: &'static str, kind: Kind, size: f64) -> Unit {
    Unit { symbol, kind, size, zero: 0.0 }
}

const YEAR: f64 = 365.25 * 86_400.0;

impl Unit {
    pub(super) const PERCENT: Self = unit("%", Percent, 1.0);
    /// Degrees on a scale that was not named.
    pub(super) const DEGREES: Self = unit("°", Temperature, 1.0);
    pub(super) const CELSIUS: Self = unit("°C", Temperature, 1.0);
    pub(super) const FAHRENHEIT: Self = Self { zero: 32.0, ..unit("°F", Temperature, 5.0 / 9.0) };
    pub(super) const SECOND: Self = unit("s", Duration, 1.0);
    /// Money, unless it is compared with a mass.
    pub(super) const POUND: Self = unit("pound", Money, 1.0);
    pub(super) const POUND_STERLING: Self = unit("GBP", Money, 1.0);
    pub(super) const POUND_MASS: Self = unit("lb", Mass, 0.453_592);

    /// `value` of this unit in `other`, which is of the same kind.
    pub(super) fn convert(self, value: f64, other: Self) -> f64 {
        if self == other { value } else { (value - self.zero) * self.size / other.size + other.zero }
    }

    /// How many of the smaller unit make this one, where speech leaves the smaller unnamed: "five foot ten".
    pub(super) fn parts(self) -> Option<f64> {
        match self.symbol {
            "ft" => Some(12.0),
            "m" | "EUR" | "USD" => Some(100.0),
            "h" => Some(60.0),
            _ => None,
        }
    }
}

const UNITS: &[Unit] = &[
    Unit::PERCENT,
    unit("x", Factor, 1.0),
    unit("USD", Money, 1.0),
    unit("EUR", Money, 1.0),
    unit("JPY", Money, 1.0),
    unit("CHF", Money, 1.0),
    unit("AUD", Money, 1.0),
    unit("CAD", Money, 1.0),
    unit("DEM", Money, 1.0),
    Unit::POUND_STERLING,
    Unit::POUND,
    unit("nm", Length, 1e-9),
    unit("µm", Length, 1e-6),
    unit("mm", Length, 1e-3),
    unit("cm", Length, 1e-2),
    unit("m", Length, 1.0),
    unit("km", Length, 1e3),
    unit("in", Length, 0.0254),
    unit("ft", Length, 0.3048),
    unit("yd", Length, 0.9144),
    unit("mi", Length, 1609.344),
    unit("nmi", Length, 1852.0),
    unit("ly", Length, 9.4607e15),
    unit("m²", Area, 1.0),
    unit("km²", Area, 1e6),
    unit("ft²", Area, 0.092_903),
    unit("mi²", Area, 2_589_988.0),
    unit("ha", Area, 1e4),
    unit("acre", Area, 4046.856),
    unit("mg", Mass, 1e-6),
    unit("g", Mass, 1e-3),
    unit("kg", Mass, 1.0),
    unit("t", Mass, 1e3),
    unit("oz", Mass, 0.028_35),
    Unit::POUND_MASS,
    Unit::DEGREES,
    Unit::CELSIUS,
    Unit::FAHRENHEIT,
    Unit { zero: 273.15, ..unit("K", Temperature, 1.0) },
    unit("ms", Duration, 1e-3),
    Unit::SECOND,
    unit("min", Duration, 60.0),
    unit("h", Duration, 3600.0),
    unit("day", Duration, 86_400.0),
    unit("week", Duration, 604_800.0),
    unit("month", Duration, YEAR / 12.0),
    unit("year", Duration, YEAR),
    unit("decade", Duration, YEAR * 10.0),
    unit("century", Duration, YEAR * 100.0),
    unit("km/h", Speed, 1.0),
    unit("mph", Speed, 1.609_344),
    unit("m/s", Speed, 3.6),
    unit("km/s", Speed, 3600.0),
    unit("kn", Speed, 1.852),
    unit("ml", Volume, 1e-3),
    unit("l", Volume, 1.0),
    unit("m³", Volume, 1e3),
    unit("km³", Volume, 1e12),
    unit("ft³", Volume, 28.317),
    unit("gal", Volume, 3.785),
    unit("bbl", Volume, 158.987),
];

impl FromStr for Unit {
    type Err = String;

    fn from_str(symbol: &str) -> Result<Self, String> {
        UNITS.iter().find(|unit| unit.symbol == symbol).copied().ok_or_else(|| format!("unknown unit `{symbol}`"))
    }
}
