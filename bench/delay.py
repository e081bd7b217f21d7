"""A TCP proxy on loopback that makes a server seem far away."""

import asyncio
import threading

LOOPBACK = "127.0.0.1"
DELAY_SECONDS = 0.02


class Relay(asyncio.Protocol):
    """One end of a delayed connection: what arrives here leaves at the other end, late."""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.peer: Relay = self
        self.transport: asyncio.Transport
        self.in_flight: list[bytes] = []

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        # Timers that are due together may fire in any order, so the data waits in a queue of its own.
        self.in_flight.append(data)
        self.loop.call_later(DELAY_SECONDS, self.deliver)

    def connection_lost(self, exc: Exception | None) -> None:
        self.data_received(b"")

    def deliver(self) -> None:
        if not (data := self.in_flight.pop(0)):
            self.peer.transport.close()
        elif not self.peer.transport.is_closing():
            self.peer.transport.write(data)


class Entrance(Relay):
    def __init__(self, port: int) -> None:
        super().__init__()
        self.port = port
        self.early: list[bytes] = []

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.connecting = self.loop.create_task(self.connect())

    def data_received(self, data: bytes) -> None:
        if self.peer is self:
            self.early.append(data)
        else:
            super().data_received(data)

    async def connect(self) -> None:
        await asyncio.sleep(2 * DELAY_SECONDS)  # TCP's handshake takes a round trip too.
        _, self.peer = await self.loop.create_connection(Relay, LOOPBACK, self.port)
        self.peer.peer = self
        for data in self.early:
            self.data_received(data)


def start_proxy(port: int) -> int:
    """Returns the port of a proxy that lasts as long as this process."""
    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(loop.create_server(lambda: Entrance(port), LOOPBACK, 0, backlog=1024))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return int(server.sockets[0].getsockname()[1])
