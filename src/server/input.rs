//! Checks and decodes what a client sends: the table's name, audio frames and commands.

use anyhow::{Context, Result, ensure};

use crate::table::DEFAULT_TABLE;
use crate::table::protocol::Command;

const MAX_TABLE_NAME: usize = 64;
/// About 32 s of sound.
pub const MAX_AUDIO_BYTES: usize = 1 << 20;
const MAX_COMMAND_BYTES: usize = 16 << 10;

pub fn table_name(asked: Option<String>) -> Result<String> {
    let name = asked.unwrap_or_else(|| DEFAULT_TABLE.to_owned());
    let plain = name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'));
    ensure!(
        plain && (1..=MAX_TABLE_NAME).contains(&name.chars().count()),
        "bad table name; use 1 to {MAX_TABLE_NAME} letters, digits, `-` or `_`"
    );
    Ok(name)
}

pub fn samples(frame: &[u8]) -> Result<Vec<i16>> {
    let bytes = frame.len();
    ensure!(bytes <= MAX_AUDIO_BYTES, "dropped an audio frame of {bytes} bytes; send at most {MAX_AUDIO_BYTES}");
    ensure!(bytes.is_multiple_of(2), "dropped an audio frame of {bytes} bytes; send whole 16-bit samples");
    Ok(crate::audio::from_le_bytes(frame))
}

pub fn command(frame: &str) -> Result<Command> {
    let bytes = frame.len();
    ensure!(bytes <= MAX_COMMAND_BYTES, "dropped a text frame of {bytes} bytes; send at most {MAX_COMMAND_BYTES}");
    serde_json::from_str(frame).context(r#"dropped a text frame; send a JSON command such as {"type":"stop"}"#)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn table_names_are_short_and_plain() {
        assert_eq!(table_name(None).unwrap(), DEFAULT_TABLE);
        assert_eq!(table_name(Some("Küche_2-a".into())).unwrap(), "Küche_2-a");
        for name in ["", "../up", "two words", "line\nbreak", &"x".repeat(MAX_TABLE_NAME + 1)] {
            assert!(table_name(Some(name.into())).is_err(), "{name}");
        }
    }

    #[test]
    fn audio_is_whole_little_endian_samples_within_the_limit() {
        assert_eq!(samples(&[1, 0, 0, 0x80, 0xff, 0xff]).unwrap(), [1, i16::MIN, -1]);
        assert_eq!(samples(&vec![0; MAX_AUDIO_BYTES]).unwrap().len(), MAX_AUDIO_BYTES / 2);
        assert!(samples(&[1, 2, 3]).is_err());
        assert!(samples(&vec![0; MAX_AUDIO_BYTES + 2]).is_err());
    }

    #[test]
    fn only_known_commands_within_the_limit_pass() {
        assert!(matches!(
            command(r#"{"type":"feedback","id":7,"up":true}"#),
            Ok(Command::Feedback { id: 7, up: true })
        ));
        let long = format!(r#"{{"type":"ask","text":"{}"}}"#, "a".repeat(MAX_COMMAND_BYTES));
        for frame in ["", "{", "null", r#"{"type":"dance"}"#, r#"{"type":"settings","talkativeness":-1}"#, &long] {
            assert!(command(frame).is_err(), "{frame}");
        }
    }
}
