//! Every action: its name in MCP, its command, its route and its fields.

use wire::{
    Paging,
    actions::Capability::*,
    decisions::{ContextQuery, DecisionQuery, Denial},
    memory::{MemoryQuery, SearchQuery},
    turns::{Ask, ConversationQuery, NewConversation},
};

use super::{
    Action,
    Input::{self, Body, Confirmation, Payload, Query},
    fields::{body, query},
};

const NOTHING: Input = Query(Vec::new);

macro_rules! actions {
    ($(#[doc = $about:literal] $name:ident, $command:literal = $path:literal, $input:expr;)*) => {
        pub const ACTIONS: &[Action] = &[$(Action {
            name: stringify!($name),
            command: $command,
            about: $about.trim_ascii(),
            path: $path,
            input: $input,
        }),*];
    };
}

actions! {
    /// Read whether the Office can work, and what this key may do
    status, "status" = "~", NOTHING;
    /// Read what came of a confirmation
    status, "receipt" = "~/confirmations/{confirmation_id}", NOTHING;
    /// Prepare to enable the Office
    enable, "enable" = "~/confirmations", Confirmation;
    /// Prepare to pause the Office
    pause, "pause" = "~/confirmations", Confirmation;
    /// Prepare to resume the Office
    resume, "resume" = "~/confirmations", Confirmation;
    /// Prepare to approve a decision
    approve, "approve" = "~/confirmations", Confirmation;
    /// Deny a decision
    deny, "deny" = "~/decisions/{decision_source}/{decision_id}/deny", Body(body::<Denial>);
    /// Ask the Office's agent
    ask, "ask" = "~/ask", Body(body::<Ask>);
    /// Read each agent's status, task, error and spend
    read_floor, "floor" = "/v1/me/floor", NOTHING;

    /// List decisions, by default those that wait for a person
    list_decisions, "decisions list" = "~/decisions", Query(query::<DecisionQuery>);
    /// Read a decision
    get_decision, "decisions show" = "~/decisions/{decision_source}/{decision_id}", NOTHING;
    /// Read a decision with what it names and what objects to it
    get_decision_context, "decisions context" = "~/decisions/{decision_source}/{decision_id}/context",
        Query(query::<ContextQuery>);

    /// Start an empty conversation
    create_conversation, "conversations create" = "~/conversations", Body(body::<NewConversation>);
    /// List your conversations
    list_conversations, "conversations list" = "~/conversations", Query(query::<Paging>);
    /// Read a conversation's messages and its latest turn
    get_conversation, "conversations show" = "~/conversations/{conversation_id}",
        Query(query::<ConversationQuery>);

    /// List recorded decisions, commitments and learnings
    list_memory, "memory list" = "~/memory", Query(query::<MemoryQuery>);
    /// Find records and source artifacts by their words, best first
    search_memory, "memory search" = "~/memory/search", Query(query::<SearchQuery>);
    /// Read a source artifact, such as an imported note
    get_source_artifact, "memory source" = "~/memory/sources/{source_artifact_id}", NOTHING;
    /// Record a decision that has been made
    record_decision, "memory record-decision" = "~/memory/record_decision", Payload(RecordDecision);
    /// Record a promise made by or to the organization
    record_commitment, "memory record-commitment" = "~/memory/record_commitment", Payload(RecordCommitment);
    /// Record something learned
    record_learning, "memory record-learning" = "~/memory/record_learning", Payload(RecordLearning);
    /// Change a commitment's status
    update_commitment, "memory update-commitment" = "~/memory/update_commitment", Payload(UpdateCommitment);
    /// Propose to replace a recorded decision
    supersede_decision, "memory supersede-decision" = "~/memory/supersede_decision", Payload(SupersedeDecision);

    /// List the active principles
    list_principles, "principles list" = "~/principles", Query(query::<Paging>);
    /// Read a principle, active or retired
    get_principle, "principles show" = "~/principles/{principle_id}", NOTHING;
    /// Propose a rule that later actions are judged by
    record_principle, "principles record" = "~/memory/record_principle", Payload(RecordPrinciple);
    /// Propose to change a principle
    amend_principle, "principles amend" = "~/principles/amend", Payload(AmendPrinciple);
    /// Propose to end a principle
    retire_principle, "principles retire" = "~/principles/retire", Payload(RetirePrinciple);
}
