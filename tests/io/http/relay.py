"""A network between the game and a server, on 127.0.0.1."""

import contextlib
import socket
import threading


class Relay:
    """Passes TCP connections on to a port, until it is told to let those that are open go silent."""

    def __init__(self, port):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.clients, self.silent, self.used_while_silent = [], set(), set()
        threading.Thread(target=self.accept, args=(port,), daemon=True).start()

    def accept(self, port):
        with contextlib.suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", port))
                self.clients.append(client)
                for ends in ((client, server), (server, client)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.pass_on, args=(client, *ends), daemon=True).start()

    def pass_on(self, client, source, sink):
        with source, contextlib.suppress(OSError):
            while data := source.recv(65536):
                if client not in self.silent:
                    sink.sendall(data)
                elif source is client:
                    self.used_while_silent.add(client)
            if source is client or client not in self.silent:
                sink.shutdown(socket.SHUT_RDWR)

    def change_network(self):
        """As when a player changes Wi-Fi: nothing is closed, and nothing arrives any more."""
        self.silent = set(self.clients)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
