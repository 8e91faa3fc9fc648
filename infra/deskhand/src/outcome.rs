//! Reporting what came of a request: to a person, or as JSON.

use anyhow::anyhow;
use functions::actions::report;
use serde_json::Value;
use wire::{Code, Problem, word};

use crate::terminal::{say, say_json};

#[derive(Clone, Copy, clap::Args)]
pub struct Output {
    /// Print the answer, or {"error": …}, as one line of JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Output {
    /// For a step before any answer. If it fails, a script is told so as it is of a refusal, under `code`.
    pub fn require<T>(self, code: Code, step: anyhow::Result<T>) -> anyhow::Result<T> {
        step.inspect_err(|error| {
            if self.json && !error.is::<clap::Error>() {
                let problem = error.downcast_ref::<Problem>().cloned();
                say_json(&report(Err(problem.unwrap_or_else(|| code.because(format!("{error:#}")))), None))
                    .ok();
            }
        })
    }

    /// A refusal is also returned as an error. `made_key` is an idempotency key that the user has not seen.
    pub fn show(
        self,
        outcome: Result<Value, Problem>,
        made_key: Option<&str>,
        layout: impl FnOnce(&Value) -> String,
    ) -> anyhow::Result<()> {
        let refusal = outcome.as_ref().err().map(|problem| match made_key {
            Some(key) if problem.code == Code::ServiceUnavailable => {
                anyhow!(
                    "{}\nTo try again and do nothing twice, add --idempotency-key {key}",
                    failure(problem)
                )
            }
            _ => failure(problem),
        });
        let shown = match outcome {
            outcome if self.json => say_json(&report(outcome, made_key)),
            Ok(answer) => {
                Some(layout(&answer)).filter(|text| !text.is_empty()).map_or(Ok(()), |text| say(&text))
            }
            Err(_) => Ok(()),
        };
        refusal.map_or(shown, Err)
    }
}

/// With its code, which is what the manual lists.
pub fn failure(problem: &Problem) -> anyhow::Error {
    let decision = problem.decision.map(|decision| format!(", decision {}", decision.id));
    anyhow!("{} ({}{})", problem.message, word(problem.code), decision.unwrap_or_default())
}
