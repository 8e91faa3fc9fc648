//! `deskhand admin`, for the operator's routes.

use serde_json::json;

use super::Shell;
use crate::harness::*;

#[tokio::test]
async fn the_operator_invites_meters_suspends_and_resets() {
    let app = App::with(&[("DESKHAND_SIGNUP", "invite")]).await;
    let shell = Shell::at(&app.url);
    shell.run("admin first-owner").await.prints(&["url: http"]);
    let owner = app.sign_up(json!({ "code": shell.json("admin invite --plan free").await["code"] })).await;
    shell.run("admin first-owner").await.exits(1, "has an account already");
    let id = &owner.organization;
    shell.run("admin organizations").await.prints(&[id, "free"]);

    shell.run(&format!("admin plan {id} metered")).await.prints(&["plan: metered"]);
    shell.run(&format!("admin grant {id} 5")).await.prints(&["$5.0000"]);
    for _ in 0..2 {
        assert_eq!(
            shell.json(&format!("admin grant {id} 2.5 --idempotency-key once")).await["balance_usd"],
            7.5
        );
    }
    for (change, gate) in [("suspend", json!("account_suspended")), ("unsuspend", json!(null))] {
        shell.run(&format!("admin {change} {id}")).await.ok();
        assert_eq!(owner.status().await["blocked_reason"], gate);
    }
    shell.run(&format!("admin reindex {id}")).await.prints(&["Done."]);
    shell.pipe("another long one\n", &format!("admin reset-password {}", owner.email)).await.ok();
    app.stranger()
        .post("/v1/auth/login", json!({ "email": owner.email, "password": "another long one" }))
        .await
        .ok();

    shell.run(&format!("admin plan {id} gold")).await.exits(2, "unlimited");
    shell.run(&format!("admin suspend {}", fresh())).await.exits(1, "no such organization");
    let shell = shell.with("DESKHAND_ADMIN_TOKEN", "wrong");
    shell.run("admin organizations").await.exits(1, "DESKHAND_ADMIN_TOKEN is not");
    shell
        .with("DESKHAND_ADMIN_TOKEN", "")
        .run("admin organizations")
        .await
        .exits(1, "set DESKHAND_ADMIN_TOKEN");
}
