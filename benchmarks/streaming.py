"""How late a delta is, whether any is lost, and what streaming costs."""

import json
import socket
import socketserver
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from benchmarks.idle import cost
from benchmarks.measuring import Row, ms
from benchmarks.rig import GREETING, ready_assistant
from support.assistant import Assistant, Stream, free_port

_WORD = 6  # characters, with the space: one word is one delta
_RUNS, _SUBSCRIBERS = 8, 20


def _script(words: int, wait: float = 0) -> list[dict[str, object]]:
    """Fifty numbered words a second."""
    text = "".join(f"w{number:04} " for number in range(words)) + "end"
    return [{"text": text, "chunk": _WORD, "delay": 0.02, "wait": wait}]


def latency(rounds: int) -> Iterator[Row]:
    with ready_assistant() as assistant, _tap(assistant) as sent:
        stream, late = assistant.begin(_script(100 * rounds), question=GREETING), []
        for line in stream.process.stdout:
            now, frame = time.time(), json.loads(line)
            if frame.get("type") == "delta":
                late += [now - sent[word] for word in frame["text"].split()]
        stream.process.communicate()
    if len(late) <= 100 * rounds:
        raise RuntimeError(f"Only {len(late)} words arrived.")
    worst = statistics.quantiles(late, n=100)[98]
    figure = f"median {ms(statistics.median(late))}, p99 {ms(worst)}, of {len(late):,}"
    yield Row("A delta, from the gateway to the client's output", figure, "p99 under 10 ms", worst < 0.01)


def crowd(rounds: int) -> Iterator[Row]:
    """Each run has the client that asked, and the subscribers are shared out among the runs."""
    script = _script(500, wait=3)
    with ready_assistant() as assistant:
        assistant.must("gateway", "start", "--yes")
        asking = [assistant.begin(script, question=GREETING) for _ in range(_RUNS)]
        runs = [stream.run_id for stream in asking]
        following = [
            Stream(assistant.start("events", runs[number % _RUNS], "--json", "--stream"))
            for number in range(_SUBSCRIBERS)
        ]
        streams = [*asking, *following]
        with ThreadPoolExecutor(len(streams)) as pool:
            list(pool.map(Stream.end, streams))
    intact = sum(
        each.text == script[0]["text"] and [frame["seq"] for frame in each.frames] == [*range(1, len(each.frames) + 1)]
        for each in streams
    )
    figure = f"{intact} of {len(streams)} clients got every word and event, once and in order"
    yield Row(f"{_RUNS} runs and {_SUBSCRIBERS} more subscribers", figure, "nothing lost", intact == len(streams))


def streaming_cost(rounds: int) -> Iterator[Row]:
    with ready_assistant() as assistant:
        stream = assistant.begin(_script(500), question=GREETING)
        stream.until("delta")
        with ThreadPoolExecutor(1) as pool:
            pool.submit(stream.end)
            found = assistant.must("resources", "--seconds", 5, "--json").result
    for role in ("service", "gateway"):
        yield Row(f"The {role}, streaming 50 deltas a second", cost(found, role))


@contextmanager
def _tap(assistant: Assistant) -> Iterator[dict[str, float]]:
    """Put a relay in front of the gateway, to learn the time that Hermes stamped on each word."""
    sent: dict[str, float] = {}
    assistant.must("gateway", "start", "--yes")

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with socket.create_connection(("127.0.0.1", assistant.port)) as gateway, suppress(OSError):
                threading.Thread(target=_copy, args=(self.request, gateway), daemon=True).start()
                while piece := gateway.recv(65536):
                    for line in piece.splitlines():
                        if line.startswith(b"data:") and b"message.delta" in line:
                            event = json.loads(line.removeprefix(b"data:"))
                            sent.update(dict.fromkeys(event["delta"].split(), event["timestamp"]))
                    self.request.sendall(piece)

    with socketserver.ThreadingTCPServer(("127.0.0.1", port := free_port()), Relay) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        assistant.configure({"endpoint": f"http://127.0.0.1:{port}"})
        try:
            yield sent
        finally:
            relay.shutdown()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while piece := source.recv(65536):
            target.sendall(piece)
    with suppress(OSError):  # after a reset too, or the other direction would wait for ever
        target.shutdown(socket.SHUT_RDWR)
