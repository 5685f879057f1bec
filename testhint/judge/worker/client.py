"""The connection to one JVM, which is found warm or started."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from testhint.cache import cache_folder
from testhint.judge.confinement.sandbox import Launch, confined, mechanism
from testhint.judge.files import digest, remove, stamp_of

MAX_WARM_JVMS = 8
IDLE_SECONDS = 900

Event = dict[str, Any]


class Worker:
    def __init__(self, owner: str, launch: Launch, scratch: Path) -> None:
        """`owner` names the workspace. `scratch` serves one JVM at a time, and is emptied for the next."""
        self._launch, self._scratch = launch, scratch
        jars = [stamp_of(path) for path in launch.readable if path.endswith(".jar")]
        identity = digest(launch, jars, mechanism(), Path(launch.folder).stat().st_ino)
        self._role = f"{owner}-{scratch.name}-"
        self._ticket = cache_folder("workers") / f"{self._role}{identity}"
        self._connection: Connection | None = None

    def connect(self) -> Connection:
        if self._connection is None:
            self._connection = _dial(self._ticket) or self._start()
            with suppress(OSError):
                os.utime(self._ticket)
        return self._connection

    def send(self, request: Mapping[str, str | Sequence[str]]) -> None:
        with suppress(OSError):  # `receive` tells of a JVM that has gone.
            self.connect().send_bytes(urlencode(request, doseq=True, errors="replace").encode())

    def receive(self, seconds: float) -> Event | None:
        """None if nothing came in time."""
        event: Event = {"event": "died", "reason": ""}
        with suppress(EOFError, OSError, ValueError):
            if self._connection and not self._connection.poll(max(0, seconds)):
                return None
            event = json.loads(self._connection.recv_bytes()) if self._connection else event
        if event["event"] == "died":
            self.stop()
        return event

    def leave(self) -> None:
        """The JVM stays warm, unless it is still at work."""
        if self._connection:
            self._connection.close()
        self._connection = None

    def stop(self) -> None:
        if self._connection:
            _end(self._connection)
        self._connection = None

    def discard(self) -> None:
        """Also ends a JVM that an earlier command left behind."""
        self.stop()
        stop_workers(self._role)

    def _start(self) -> Connection:
        stop_workers(self._role)
        _make_room()
        remove(self._scratch)
        for name in ("home", "tmp"):
            (self._scratch / name).mkdir(parents=True, exist_ok=True)
        command, environment = confined(self._launch, mechanism())
        orders = {
            "command": command,
            "environment": environment,
            "folder": self._launch.folder,
            "ticket": str(self._ticket),
            "idle_seconds": float(os.environ.get("TESTHINT_IDLE_SECONDS", IDLE_SECONDS)),
        }
        keeper = start_detached(["-I", "-S", str(Path(__file__).with_name("keeper.py"))])
        assert keeper.stdin and keeper.stdout
        with keeper.stdin:
            keeper.stdin.write(json.dumps(orders).encode())
        with keeper.stdout:
            keeper.stdout.read()
        if connection := _dial(self._ticket):
            return connection
        raise OSError(f"{self._launch.command[0]} could not be started")


def start_detached(python_arguments: Sequence[str]) -> "subprocess.Popen[bytes]":
    """A Python process that may outlive this one, and so holds neither its pipes nor its terminal."""
    process = subprocess.Popen(
        [sys.executable, *python_arguments],
        cwd=cache_folder(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def stop_workers(owner: str = "") -> None:
    """Ends the warm JVMs of one workspace, or of all. None of them may be in use."""
    for ticket in cache_folder("workers").glob(f"{owner}*"):
        if connection := _dial(ticket):
            _end(connection)
        ticket.unlink(missing_ok=True)


def await_workers(owner: str) -> None:
    """A keeper answers only once its JVM has finished what a killed client asked for, or has been ended."""
    for ticket in cache_folder("workers").glob(f"{owner}*"):
        if connection := _dial(ticket):
            connection.close()


def _dial(ticket: Path) -> Connection | None:
    try:
        keeper = json.loads(ticket.read_text())
        return Client(keeper["address"], authkey=bytes.fromhex(keeper["key"]))
    except (OSError, EOFError, ValueError, AuthenticationError):
        return None


def _end(connection: Connection) -> None:
    with connection, suppress(EOFError, OSError):
        connection.send_bytes(b"")
        while connection.poll(2) and not connection.recv_bytes().startswith(b'{"event": "died"'):
            pass


def _make_room() -> None:
    """A JVM whose ticket is gone leaves as soon as it is not in use."""
    with suppress(FileNotFoundError):
        tickets = sorted(cache_folder("workers").iterdir(), key=lambda ticket: -ticket.stat().st_mtime)
        for ticket in tickets[MAX_WARM_JVMS - 1 :]:
            ticket.unlink()
