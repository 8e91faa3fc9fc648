"""Gives each request that Schemathesis generates a credential and real ids. tests/suite/proof/schema.rs runs it."""

import json
import os
from collections import Counter
from typing import Any

import schemathesis

SETUP = json.loads(os.environ["DESKHAND_TEST_SETUP"])
LONGEST_ID = 256
# Their schemas allow any string.
SECRETS = {"current", "password", "token"}

sent: Counter[str] = Counter()


def name_of(case: schemathesis.Case) -> str:
    return str(case.operation.definition.raw["operationId"])


def with_real(values: dict[str, str], generated: Any) -> Any:
    """A value that breaks the schema stays, since the server is expected to refuse it."""
    if not isinstance(generated, dict):
        return generated
    return {
        key: values[key]
        if key in values and isinstance(value, str) and (key in SECRETS or 0 < len(value) <= LONGEST_ID)
        else with_real(values, value)
        for key, value in generated.items()
    }


def pin_gateway(body: Any) -> Any:
    """The server looks up and dials what is saved here, so the only address it is sent is the test's own."""
    if not isinstance(body, dict):
        return []
    return body | {"url": SETUP["gateway"]} if isinstance(body.get("url"), str) else body


def before_call(_context: schemathesis.HookContext, case: schemathesis.Case, _options: Any) -> None:
    name = name_of(case)
    # In the hook that signs requests in, so that none can be accepted without having been pinned.
    if case.path == "/v1/me/gateway" and case.body is not schemathesis.core.NOT_SET:
        case.body = pin_gateway(case.body)
    sent[name] += 1
    if sent[name] % 4:
        values = SETUP["values"][""] | SETUP["values"].get(name, {})
        case.path_parameters = with_real(values, case.path_parameters)
        case.query = with_real(values, case.query)
        case.body = with_real(values, case.body)
    callers = SETUP["callers"]
    caller = callers["operator"] if case.path.startswith("/v1/admin/") else callers.get(name, callers[""])
    case.headers["authorization"] = f"Bearer {caller['token']}"
    case.headers["origin"] = SETUP["origin"]
    if "x-organization-id" in case.headers:
        case.headers["x-organization-id"] = caller["organization"]


def after_call(_context: schemathesis.HookContext, case: schemathesis.Case, response: Any) -> None:
    if response.status_code == 200:
        with open("succeeded", "a") as succeeded:
            print(name_of(case), file=succeeded)


schemathesis.hook(before_call)
schemathesis.hook(after_call)
