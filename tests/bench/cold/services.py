"""What a starting function talks to, on one loopback port: the Runtime API, and just enough of DynamoDB."""

import itertools
import json
import queue
import socket
import threading
import time
from contextlib import suppress
from typing import Any, BinaryIO

Item = dict[str, Any]
ITEMS: dict[tuple[str, str], Item] = {}
CONNECTIONS = 8
INVOCATION = (
    "Lambda-Runtime-Aws-Request-Id: 1\r\nLambda-Runtime-Invoked-Function-Arn: bench\r\n"
    f"Lambda-Runtime-Deadline-Ms: {int(time.time() + 3600) * 1000}\r\n"
)


def address(item: Item) -> tuple[str, str]:
    return item["pk"]["S"], item["sk"]["S"]


def dynamodb(operation: str, request: Item) -> Item:
    """It keeps puts and reads them back. Conditions and ranges would cost time on our side of the clock."""
    match operation:
        case "getitem":
            return {"Item": item} if (item := ITEMS.get(address(request["Key"]))) else {}
        case "batchgetitem":
            ((table, wanted),) = request["RequestItems"].items()
            return {
                "Responses": {table: [ITEMS[key] for key in map(address, wanted["Keys"]) if key in ITEMS]}
            }
        case "query":
            partition = request["ExpressionAttributeValues"][":pk"]["S"]
            return {"Items": [item for (pk, _), item in sorted(ITEMS.items()) if pk == partition]}
        case _:
            puts = [
                entry["Put"] for entry in request.get("TransactItems", [{"Put": request}]) if "Put" in entry
            ]
            ITEMS.update({address(put["Item"]): put["Item"] for put in puts})
            return {}


class Services:
    """Hands out one event, and records when its answer comes.

    It is on the clock for both sides, so it does the least that it can: `http.server` would add a millisecond.
    """

    def __init__(self, event: Item) -> None:
        self.events = [event]
        self.answers: queue.Queue[tuple[float, bytes]] = queue.Queue()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        # One for each connection that a function makes, started before the clock is.
        for _ in range(CONNECTIONS):
            threading.Thread(target=self.serve, daemon=True).start()

    def close(self) -> None:
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def serve(self) -> None:
        # Each function is killed once it has answered.
        with suppress(OSError), self.listener.accept()[0] as connection, connection.makefile("rb") as stream:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while stream.readline():
                lines = itertools.takewhile(bytes.strip, stream)
                headers = dict(line.decode().strip().lower().split(": ", 1) for line in lines)
                if reply := self.answer(headers, stream):
                    connection.sendall(reply)

    def answer(self, headers: dict[str, str], stream: BinaryIO) -> bytes | None:
        if (sent := body(headers, stream)) is None:
            # With no event left, Lambda would freeze the function.
            return response(self.events.pop(), INVOCATION) if self.events else None
        if target := headers.get("x-amz-target"):
            return response(dynamodb(target.split(".")[-1], json.loads(sent)))
        self.answers.put((time.perf_counter(), sent))
        return response({})


def body(headers: dict[str, str], stream: BinaryIO) -> bytes | None:
    if "transfer-encoding" not in headers:
        return stream.read(int(headers.get("content-length", 0))) or None
    chunks = []
    while size := int(stream.readline(), 16):
        chunks.append(stream.read(size + 2)[:-2])
    stream.readline()
    return b"".join(chunks)


def response(content: Item, headers: str = "") -> bytes:
    text = json.dumps(content)
    return f"HTTP/1.1 200 OK\r\n{headers}Content-Length: {len(text)}\r\n\r\n{text}".encode()
