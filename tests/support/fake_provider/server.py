"""The HTTP side: reads requests, and writes responses as slowly or badly as they ask."""

import select
import socket
import ssl
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .wire import Response

POLL_SECONDS = 0.01


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # many clients may connect at once

    def __init__(self, respond: Callable[[str, Message, bytes], Response]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.respond = respond
        self.stalled = threading.Event()
        self.hung_up = threading.Event()
        self.closing = threading.Event()
        self.tls: ssl.SSLContext | None = None  # for the hosts that it stands in for as a proxy
        self.connections: set[socket.socket] = set()
        self.clients: list[object] = []  # the address of every connection so far
        threading.Thread(target=self.serve_forever, args=(POLL_SECONDS,), daemon=True).start()

    def close(self) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request: object, client_address: object) -> None:
        # Clients leave in mid-reply on purpose.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or small chunks wait 40 ms for an acknowledgement
    server: Server

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        self.server.clients.append(self.client_address)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_CONNECT(self) -> None:
        """Play the host itself. Nothing is ever passed on."""
        if self.server.tls is None:
            self.send_error(403)
            return
        self.send_response(200)
        self.end_headers()
        try:
            self.request = self.server.tls.wrap_socket(self.connection, server_side=True)
        except ssl.SSLError:
            self.close_connection = True
            return
        self.setup()
        self.close_connection = False

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:  # The client was stopped as it sent.
            self.close_connection = True
            return
        response = self.server.respond(self.path, self.headers, body)
        if response.delay:
            self.server.closing.wait(response.delay)
        if response.events is not None:
            with suppress(ConnectionError):  # A client may hang up before the stall has begun.
                self._send_events(response)
        elif response.body is not None:
            self._send_headers(response, "Content-Length", str(len(response.body)))
            self.wfile.write(response.body)
        if response.ending == "stall":
            self._stall()
        if response.ending != "proper":
            self.close_connection = True

    def _send_headers(self, response: Response, framing: str, value: str) -> None:
        self.send_response(response.status)
        for header in {**response.headers, framing: value}.items():
            self.send_header(*header)
        self.end_headers()

    def _send_events(self, response: Response) -> None:
        self._send_headers(response, "Transfer-Encoding", "chunked")
        for ping in response.pings:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(ping), ping))
            time.sleep(response.ping_gap)
        for chunks in response.events or ():
            for chunk in chunks:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            if response.gap:
                time.sleep(response.gap)
        if response.ending == "proper":
            self.wfile.write(b"0\r\n\r\n")

    def _stall(self) -> None:
        self.server.stalled.set()
        # The client has sent all it has, so the socket is readable only once it is closed.
        select.select([self.connection], [], [])
        if not self.server.closing.is_set():
            self.server.hung_up.set()
