"""Hands out a role's credentials on loopback, as Fargate does for a task, which has none in its environment."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import boto3


@contextmanager
def task_role(role: str) -> Iterator[str]:
    """Yields the address to ask."""
    granted = boto3.client("sts").assume_role(RoleArn=role, RoleSessionName="proxy")["Credentials"]
    answer = {
        "AccessKeyId": granted["AccessKeyId"],
        "SecretAccessKey": granted["SecretAccessKey"],
        "Token": granted["SessionToken"],
        "Expiration": granted["Expiration"].strftime("%Y-%m-%dT%H:%M:%SZ"),
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
