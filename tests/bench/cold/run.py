"""Times each built Lambda function from spawn to its first answer, beside a Node handler with the AWS SDK.

Run `sam build` first. It needs Linux, and installs the SDK into a temporary folder.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from services import Services

OFFICE, NOBODY = "/v1/me/office", "00000000-0000-7000-8000-000000000000"
ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_LAMBDA_FUNCTION_NAME": "bench",
    "AWS_LAMBDA_FUNCTION_VERSION": "1",
    "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": "512",
    "AWS_LAMBDA_HTTP_IGNORE_STAGE_IN_PATH": "true",
    "DESKHAND_TABLE": "bench",
    "DESKHAND_SIGNUP": "open",
    "DESKHAND_SIGNING_KEY": "bench",
}


@dataclass
class Start:
    milliseconds: float
    megabytes: float
    answer: bytes


def start(command: list[str], event: dict[str, Any]) -> Start:
    with closing(Services(event)) as services:
        host = f"127.0.0.1:{services.port}"
        environment = ENVIRONMENT | {"AWS_LAMBDA_RUNTIME_API": host, "AWS_ENDPOINT_URL": f"http://{host}"}
        began = time.perf_counter()
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:
                answered, answer = services.answers.get(timeout=30)
                status = Path(f"/proc/{process.pid}/status").read_text()
            finally:
                process.kill()
    peak = next(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM"))
    return Start((answered - began) * 1000, peak * 1024 / 1e6, answer)


def request(method: str, path: str, headers: dict[str, str], body: object = None) -> dict[str, Any]:
    context = {"apiId": "bench", "stage": "prod", "httpMethod": method, "requestTimeEpoch": 0, "identity": {}}
    event = {"httpMethod": method, "path": path, "headers": headers, "requestContext": context}
    return event | {"body": None if body is None else json.dumps(body)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--built", type=Path, default=Path("target/lambda"))
    parser.add_argument("--rounds", type=int, default=20)
    arguments = parser.parse_args()

    def function(name: str) -> list[str]:
        return [str(arguments.built / name / "bootstrap")]

    account = {"email": "bench@example.com", "password": "a benchmark's password"}
    signup = start(function("accounts"), request("POST", "/v1/auth/signup", {}, account))
    user = json.loads(json.loads(signup.answer)["body"])
    caller = {"authorization": f"Bearer {user['token']}", "x-organization-id": user["organization"]["id"]}
    ask = {"message": "Hello", "idempotency_key": "1"}
    mcp = {
        "host": "bench",
        "content-type": "application/json",
        "accept": "application/json, text/event-stream",
    }
    status_action = {"action": "status", "org_id": user["organization"]["id"]}
    tool = {"name": "manage_office", "arguments": status_action}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}
    connect = {
        "apiId": "bench",
        "stage": "prod",
        "connectionId": "1",
        "routeKey": "$connect",
        "eventType": "CONNECT",
    }
    # With the status that each must answer. The Office is not enabled, and there is no such turn or ticket.
    cases: dict[str, tuple[dict[str, Any], int | None]] = {
        "confirmations": (request("GET", OFFICE, caller), 200),
        "accounts": (request("GET", "/v1/me", caller), 200),
        "ask": (request("POST", f"{OFFICE}/ask", caller, ask), 403),
        "conversations": (request("GET", f"{OFFICE}/conversations", caller), 200),
        "decisions": (request("GET", f"{OFFICE}/decisions", caller), 200),
        "events": (request("GET", f"{OFFICE}/conversations/{NOBODY}/turns/{NOBODY}/events", caller), 404),
        "floor": (request("GET", "/v1/me/floor", caller), 200),
        "mcp": (request("POST", "/mcp", caller | mcp, call), 200),
        "memory": (request("GET", f"{OFFICE}/memory", caller), 200),
        "site": (request("GET", "/", {}), 200),
        "socket": ({"requestContext": connect, "queryStringParameters": {"ticket": "none"}}, 401),
        "worker": ({"job": "fold", "organization": user["organization"]["id"]}, None),
    }

    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["npm", "install", "--silent", "--prefix", folder, "@aws-sdk/client-dynamodb@3"], check=True
        )
        handler = shutil.copy(Path(__file__).with_name("handler.cjs"), folder)
        subjects = {"node": ([shutil.which("node") or "node", str(handler)], *cases["confirmations"])}
        subjects |= {name: (function(name), *case) for name, case in cases.items()}
        starts: dict[str, list[Start]] = {name: [] for name in subjects}
        for _ in range(arguments.rounds):
            for name, (command, event, expected) in subjects.items():
                result = start(command, event)
                status = re.search(rb'"statusCode":(\d+)', result.answer)
                if (status and int(status[1])) != expected or b"errorType" in result.answer:
                    raise RuntimeError(f"{name} answered {result.answer!r}")
                starts[name].append(result)

    medians = {name: statistics.median(one.milliseconds for one in runs) for name, runs in starts.items()}
    for name, runs in starts.items():
        ratio, memory = medians["node"] / medians[name], max(one.megabytes for one in runs)
        print(f"{name:14} {medians[name]:6.1f} ms  {ratio:5.1f}x  {memory:5.1f} MB")
    status_memory = max(one.megabytes for one in starts["confirmations"])
    if medians["node"] < 15 * medians["confirmations"] or status_memory >= 32:
        raise SystemExit("The status function is to start 15 times faster than Node, in under 32 MB.")


if __name__ == "__main__":
    main()
