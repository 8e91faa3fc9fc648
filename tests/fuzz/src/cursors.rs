//! The input is taken both as a sort key and as a cursor that a client sent.

use store::{Cursor, Partition, keys::office};
use wire::{OrganizationId, decisions::DecisionFilter};

/// Lists that differ only in their organization, only in their filter, or by one more partition.
fn lists() -> [Vec<Partition>; 4] {
    let [ours, theirs]: [OrganizationId; 2] = ["1", "2"].map(|digit| digit.repeat(32).parse().unwrap());
    let pending = |organization| office::decisions(organization, DecisionFilter::Pending);
    let all = office::decisions(ours, DecisionFilter::All);
    [vec![pending(ours)], vec![pending(theirs)], vec![all.clone()], vec![pending(ours), all]]
}

pub fn check(input: &str) {
    let [list, others @ ..] = &lists();
    let list = Cursor(list);
    if let Ok(sort) = list.decode(input) {
        assert_eq!(list.encode(&sort), input, "a cursor that was never issued is accepted");
    }

    let cursor = list.encode(input);
    // DynamoDB would fail a query that starts from any other.
    let is_sort_key = (1..=1_024).contains(&input.len());
    assert_eq!(list.decode(&cursor).ok().as_deref(), is_sort_key.then_some(input));
    assert!(!is_sort_key || cursor.len() <= 2_048);
    assert!(
        cursor.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)),
        "{cursor} needs escaping"
    );
    assert!(
        others.iter().all(|other| Cursor(other).decode(&cursor).is_err()),
        "another list accepts {cursor}"
    );

    let at = input.bytes().map(usize::from).sum::<usize>() % cursor.len();
    let (before, after) = cursor.split_at(at);
    let stray = &input[..input.ceil_char_boundary(1)];
    for damaged in [before.to_owned(), format!("{before}{stray}{}", &after[1..]), format!("{cursor}{stray}")]
    {
        assert!(damaged == cursor || list.decode(&damaged).is_err(), "{damaged} passes for {cursor}");
    }
}
