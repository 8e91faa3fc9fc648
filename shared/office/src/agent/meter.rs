//! Charges for a model's tokens, at the rates that the floor uses.

use store::Txn;
use wire::{
    Code, Micros, TurnId,
    plans::{ChargedTokens, Plan},
    prices::Tokens,
};

use super::Model;
use crate::{
    Office, Result,
    access::Caller,
    credits::{self, Item},
    gateway::spend,
};

/// Tokens that have no price are never billed as free.
pub fn require_price(office: &Office, plan: Plan) -> Result<()> {
    match &office.settings.model {
        Some(Model { name, .. }) if plan == Plan::Metered && office.settings.prices.rate(name).is_none() => {
            let why = format!("The model {name} has no price. The operator must add one to DESKHAND_PRICES.");
            Err(Code::ServiceUnavailable.because(why).into())
        }
        _ => Ok(()),
    }
}

/// Not fenced like the turn's other writes: the tokens are spent even if the turn has been taken away.
pub async fn charge(
    office: &Office,
    model: &Model,
    caller: &Caller,
    turn: TurnId,
    used: Tokens,
) -> Result<()> {
    let cost = office.settings.prices.micros(&model.name, used).map(Micros);
    let Tokens { input, output, cache_read, cache_write } = used;
    let tokens = ChargedTokens { model: model.name.clone(), input, output, cache_read, cache_write };
    store::retry(|| async {
        let (mut txn, item) = (Txn::new(), Item::Tokens { turn, tokens: tokens.clone(), cost });
        credits::charge(office, caller.bearer(), caller.account.plan, item, &mut txn);
        spend::add_turn(office, caller, &model.name, used, &mut txn).await?;
        Ok(office.table.commit(txn).await?)
    })
    .await
}
