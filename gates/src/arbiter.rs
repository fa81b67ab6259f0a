//! Picks which of the personas at the table speaks. They share one set of gates, and so one cooldown.

/// A persona takes over from the first one only on a topic that is clearly its own.
const OWN_TOPIC: f32 = 0.25;

/// The index of the speaker: whoever was `named`, else the one whose topics are closest to the talk.
pub fn choose(named: Option<usize>, affinities: &[f32]) -> usize {
    let keenest = affinities.iter().enumerate().filter(|(_, affinity)| **affinity >= OWN_TOPIC);
    named.or(keenest.min_by(|a, b| b.1.total_cmp(a.1)).map(|(index, _)| index)).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::choose;

    #[test]
    fn a_name_beats_a_topic_and_a_topic_beats_the_seating_order() {
        assert_eq!(choose(Some(2), &[0.1, 0.9, 0.0]), 2);
        assert_eq!(choose(None, &[0.3, 0.9, 0.0]), 1);
        assert_eq!(choose(None, &[0.0, 0.1, 0.2]), 0);
    }
}
