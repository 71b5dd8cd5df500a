"""Write format_1/, a data directory with a snapshot and a log, which later releases must read.

Run `python -m tests.service.make_format_1` only while format 1 is unreleased.
"""

import tempfile
from pathlib import Path

from streamdisc_client import Client
from streamdisc_server.database import FILE_NAME
from tests.service.harness import Server


def main():
    with (
        tempfile.TemporaryDirectory() as scratch,
        Server(scratch) as server,
        Client(server.address, timeout=300) as client,
    ):
        client.create_stream("pay", forgetting=None, capacity=16)
        client.learn("pay", [{"x": 10}] * 10 + [{"x": 20}] * 10, [0] * 10 + [1] * 10)
        client.refresh("pay")
        client.tag("pay", "model-v1")
        client.pin("pay", "model-v1")
        server.stop()  # takes a snapshot
        server.start()
        client.learn("pay", [{"x": 30}] * 10, [2] * 10, request_id="last")
        client.refresh("pay")
        target = Path(__file__).with_name("format_1") / FILE_NAME
        target.parent.mkdir(exist_ok=True)
        client.backup(target)


if __name__ == "__main__":
    main()
