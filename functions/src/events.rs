//! The events group: a turn as server-sent events. On AWS it is the one function that streams.

use std::time::Duration;

use axum::{
    http::HeaderMap,
    response::{
        IntoResponse, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures::{StreamExt, stream};
use office::turns;
use serde::Deserialize;
use wire::{
    Problem,
    text::Id,
    turns::{EventQuery, TurnEvent},
};

use crate::{
    Failure, Routes, State,
    extract::{ConversationReader, Named, Params},
    routes::routes,
};

const KEEP_ALIVE: Duration = Duration::from_secs(5);

pub fn routes() -> Routes {
    routes!("Conversations": stream_events)
}

#[derive(Deserialize)]
struct ByTurn {
    id: Id,
    #[serde(rename = "turnId")]
    turn: Id,
}

/// Stream a turn's events
///
/// A frame's `id` is the sequence and its `event` the type. The stream closes after the turn's last event, or after
/// an `approval_required` that is still pending. Resumed past that, it waits up to 5 minutes for the decision.
#[utoipa::path(
    get, path = "/v1/me/office/conversations/{id}/turns/{turnId}/events",
    params(EventQuery, ("Last-Event-ID" = Option<u64>, Header, nullable = false, description = "The last event already seen.")),
    responses((status = OK, content_type = "text/event-stream", body = TurnEvent))
)]
async fn stream_events(
    office: State,
    ConversationReader(caller): ConversationReader,
    Named(ByTurn { id, turn }): Named<ByTurn>,
    Params(query): Params<EventQuery>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    let events = turns::events(office.0, &caller, &id, &turn, last_seen(query, &headers)?).await?;
    let frames = events.map(|event| {
        Event::default().id(event.sequence.to_string()).event(event.kind.name()).json_data(event)
    });
    // Proxies hold the headers back until there is a body, and a resumed stream may have nothing to say yet.
    let frames = stream::iter([Ok(Event::DEFAULT_KEEP_ALIVE)]).chain(frames);
    Ok(([("x-accel-buffering", "no")], Sse::new(frames).keep_alive(KeepAlive::new().interval(KEEP_ALIVE))))
}

fn last_seen(query: EventQuery, headers: &HeaderMap) -> Result<u64, Problem> {
    let Some(header) = headers.get("last-event-id").filter(|header| !header.is_empty()) else {
        return Ok(query.after_sequence.unwrap_or(0));
    };
    match header.to_str().ok().and_then(|text| text.parse().ok()) {
        Some(seen) if query.after_sequence.is_none_or(|after| after == seen) => Ok(seen),
        Some(_) => Err(Problem::invalid("after_sequence", "must agree with Last-Event-ID")),
        None => Err(Problem::invalid("Last-Event-ID", "must be an event's sequence")),
    }
}
