//! What must hold whatever goes wrong. A test fails with the name of the one that broke.

/// How such a failure's message begins.
pub const BROKEN: &str = "broken invariant";

#[derive(Debug)]
pub enum Invariant {
    NothingAcknowledgedIsLost,
    NothingRunsTwice,
    NothingRunsWithoutApproval,
    SequencesHaveNoGaps,
    BalancesAddUp,
    NothingCrossesOrganizations,
    RolesHold,
}

/// `holds!(BalancesAddUp, condition, "what was found")`
macro_rules! holds {
    ($invariant:ident, $condition:expr, $($found:tt)*) => {{
        use $crate::proof::invariant::{BROKEN, Invariant};
        assert!($condition, "{BROKEN} {:?}: {}", Invariant::$invariant, format_args!($($found)*))
    }};
}

pub(super) use holds;
