"""One worker process, watched for death, time and memory."""

import contextlib
import json
import os
import queue
import re
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from xpusim.recording import worker
from xpusim.recording.installation import CompilerUnavailableError, Installation

_START_TIMEOUT_S = 180.0
_POLL_S = 0.1
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass
class Exchange:
    """What came back for one request. Without a reply, the process is gone."""

    reply: dict[str, Any] | None = None
    log: list[str] = field(default_factory=list)
    exit_status: int | None = None
    limit_passed: str | None = None
    peak_memory_mb: float | None = None


class WorkerProcess:
    def __init__(self, installation: Installation) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="xpusim-", ignore_cleanup_errors=True)
        self.folder = Path(self._folder.name)  # The compiler writes its trace here.
        self.requests_served = 0
        command = [*installation.python, *installation.worker, *map(str, installation.import_paths)]
        try:
            # Python under Wine needs pipes on all three streams.
            self._process = subprocess.Popen(
                command,
                cwd=self.folder,
                env={**os.environ, **installation.environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            self._folder.cleanup()
            raise CompilerUnavailableError(f"cannot start {command[0]}: {error.strerror}") from None
        self._lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        threading.Thread(target=self._pump, args=(self._process.stdout,), daemon=True).start()
        greeting = self._listen(_START_TIMEOUT_S, float("inf"))
        if greeting.reply is None:
            self.close()
            cause = greeting.limit_passed or " ".join(greeting.log[-3:]) or "it gave no reason"
            raise CompilerUnavailableError(f"OpenVINO {installation.wheel} does not start: {cause}")

    def ask(self, request: dict[str, Any], timeout_s: float, memory_limit_mb: float) -> Exchange:
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):  # If it has died, listening finds that out.
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        self.requests_served += 1
        return self._listen(timeout_s, memory_limit_mb)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        self._folder.cleanup()

    def _pump(self, stream: IO[bytes]) -> None:
        with stream:
            for line in stream:
                self._lines.put(_COLOUR.sub("", line.decode(errors="replace")).rstrip())

    def _listen(self, timeout_s: float, memory_limit_mb: float) -> Exchange:
        exchange = Exchange()
        deadline = time.monotonic() + timeout_s
        next_check = 0.0
        while exchange.limit_passed is None:
            try:
                line = self._lines.get(timeout=_POLL_S)
            except queue.Empty:
                # Wine's own processes keep the pipe open, so its end does not tell of a crash.
                exchange.exit_status = self._process.poll()
                if exchange.exit_status is not None and self._lines.empty():
                    break
                line = ""
            if line.startswith(worker.REPLY_PREFIX):
                exchange.reply = json.loads(line.removeprefix(worker.REPLY_PREFIX))
                exchange.peak_memory_mb = self._peak_memory_mb()
                break
            if line:
                exchange.log.append(line)
            if (now := time.monotonic()) >= next_check:
                next_check = now + _POLL_S
                if now > deadline:
                    exchange.limit_passed = f"no answer within {timeout_s:g} s"
                elif (self._peak_memory_mb() or 0) > memory_limit_mb:
                    exchange.limit_passed = f"needs more than {memory_limit_mb:.0f} MB"
        return exchange

    def _peak_memory_mb(self) -> float | None:
        """Since the process started. Only Linux tells."""
        try:
            status = Path(f"/proc/{self._process.pid}/status").read_text()
        except OSError:
            return None
        peak_kb = re.search(r"VmHWM:\s*(\d+)", status)
        return int(peak_kb[1]) / 1024 if peak_kb else None
