//! The input is sent in parts and must come back whole. Its lines are also taken as the frames of a careless sender.

use std::collections::HashMap;

use serde_json::json;
use wire::floor::{MAX_FRAME, Part};

use crate::{Body, Joiner, viewer};

/// Small, so that short inputs reach it.
const MOST_BYTES: usize = 32;

pub fn check(input: &str) {
    let mut rng = fastrand::Rng::with_seed(input.bytes().map(u64::from).sum());
    // It takes hundreds of times as long as the other check.
    if rng.u8(..64) == 0 {
        survives_the_trip(input, rng);
    }
    joins_only_what_was_sent(input);
}

/// Repeated to a length of up to two frames, which the input chooses.
fn survives_the_trip(input: &str, mut rng: fastrand::Rng) {
    let message = json!({ "text": input.repeat(rng.usize(MAX_FRAME / 2..2 * MAX_FRAME) / json!(input).to_string().len()) });
    assert_eq!(viewer::messages(&[Body::of(&message)]), std::slice::from_ref(&message));

    let (mut joiner, mut frames) = (Joiner::new(usize::MAX), Body::split(1, message.to_string()));
    assert!(frames.iter().all(|frame| frame.len() <= MAX_FRAME));
    rng.shuffle(&mut frames);
    let joined: Vec<_> = frames.into_iter().filter_map(|frame| joiner.accept(frame).unwrap()).collect();
    assert_eq!(joined, [message.to_string()]);
}

fn joins_only_what_was_sent(input: &str) {
    let (mut joiner, mut sent) = (Joiner::new(MOST_BYTES), HashMap::new());
    for line in input.lines() {
        // A refusal closes the socket.
        let Ok(joined) = joiner.accept(line.to_owned()) else { return };
        if joined.as_deref() == Some(line) {
            continue;
        }
        let Part { id, index, count, data } = serde_json::from_str(line).unwrap();
        sent.insert((id.clone(), count, index), data);
        if let Some(joined) = joined {
            let pieces: Option<String> =
                (0..count).map(|index| sent.remove(&(id.clone(), count, index))).collect();
            assert_eq!(Some(&joined), pieces.as_ref(), "a frame was joined from other parts than its own");
            assert!(joined.len() <= MOST_BYTES);
        }
    }
}
