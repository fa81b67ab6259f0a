//! What the people at the table can set.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Kind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// It follows the talk and may speak unprompted.
    #[default]
    Ambient,
    /// It speaks only when addressed.
    Wake,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    Spoken,
    Card,
    Off,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    #[default]
    Home,
    /// Colleagues' feelings are not remarked on aloud.
    Office,
}

impl Preset {
    pub fn kinds(self) -> BTreeMap<Kind, Delivery> {
        let delivery = |kind| match (self, kind) {
            (Self::Office, Kind::Empathy) => Delivery::Card,
            _ => Delivery::Spoken,
        };
        Kind::UNPROMPTED.into_iter().chain([Kind::Reply]).map(|kind| (kind, delivery(kind))).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub mode: Mode,
    /// From 0 (cards only) to 100.
    pub talkativeness: u8,
    pub kinds: BTreeMap<Kind, Delivery>,
}

impl Settings {
    pub const DEFAULT_TALKATIVENESS: u8 = 40;
    pub const MAX_TALKATIVENESS: u8 = 100;

    pub fn delivery(&self, kind: Kind) -> Delivery {
        self.kinds.get(&kind).copied().unwrap_or(Delivery::Spoken)
    }

    /// Talkativeness with a persona's temper added, from 0 to 1.
    pub(crate) fn zest(&self, eagerness: i8) -> f32 {
        ((f32::from(self.talkativeness) + f32::from(eagerness)) / f32::from(Self::MAX_TALKATIVENESS)).clamp(0.0, 1.0)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { mode: Mode::default(), talkativeness: Self::DEFAULT_TALKATIVENESS, kinds: Preset::default().kinds() }
    }
}
