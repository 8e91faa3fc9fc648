//! Long frames travel in parts and come back whole.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::{Body, Joiner};

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_survives_in_frames_under_the_limit(pattern in "[a\"\\\\\n\u{1}é😀]{1,7}", times in 0..20_000usize) {
        let message = json!({"type": "chat", "text": pattern.repeat(times)});
        prop_assert_eq!(viewer::messages(&[Body::of(&message)]), std::slice::from_ref(&message));

        let (mut joiner, frames) = (Joiner::new(MAX_ACTION), Body::split(1, message.to_string()));
        prop_assert!(frames.iter().all(|frame| frame.len() <= MAX_FRAME));
        let joined: Vec<_> = frames.into_iter().rev().filter_map(|frame| joiner.accept(frame).unwrap()).collect();
        prop_assert_eq!(joined, [message.to_string()]);
    }
}

#[test]
fn a_part_outside_its_count_or_past_the_limit_is_refused() {
    let part = |index: u32| {
        json!({"type": "part", "id": "p", "index": index, "count": 3, "data": "abcd"}).to_string()
    };
    let mut joiner = Joiner::new(9);
    assert!(joiner.accept(part(3)).is_err());
    assert_eq!([joiner.accept(part(1)), joiner.accept(part(0))], [Ok(None), Ok(None)]);
    assert!(joiner.accept(part(2)).is_err());
}

#[test]
fn the_parts_of_two_frames_may_be_interleaved() {
    let part = |(id, index): (&str, u32)| {
        json!({"type": "part", "id": id, "index": index, "count": 2, "data": id}).to_string()
    };
    let mut joiner = Joiner::new(9);
    let parts = [("a", 0), ("b", 0), ("a", 1), ("b", 1)].map(part);
    assert_eq!(
        parts.into_iter().filter_map(|part| joiner.accept(part).unwrap()).collect::<Vec<_>>(),
        ["aa", "bb"]
    );
}
