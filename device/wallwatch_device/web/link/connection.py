"""One connection to the broker, which mends itself."""

import socket
import ssl
import threading
from collections.abc import Callable
from typing import Any

import msgspec
from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from wallwatch_device.web.link.joining import Address

KEEPALIVE_S = 10


class Connection:
    """The callbacks run on the network's thread, so they must only hand work on."""

    def __init__(
        self,
        broker: Address,
        login: str,
        tls: ssl.SSLContext,
        topic: str,
        on_message: Callable[[str, bytes], None],
        on_ready: Callable[[], None],
    ) -> None:
        self.ready = threading.Event()
        """Set while it is connected and subscribed."""
        client = self._client = Client(CallbackAPIVersion.VERSION2, login)

        def opened(_client: Client, _data: Any, opened: Any) -> None:
            opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def connected(*_: object) -> None:
            client.subscribe(topic)

        def subscribed(*_: object) -> None:
            self.ready.set()
            on_ready()

        def received(_client: Client, _data: Any, message: MQTTMessage) -> None:
            on_message(message.topic, bytes(message.payload))

        client.on_socket_open = opened
        client.on_connect = connected
        client.on_subscribe = subscribed
        client.on_message = received
        client.on_disconnect = lambda *_: self.ready.clear()
        client.tls_set_context(tls)
        client.tls_insecure_set(not tls.check_hostname)
        client.reconnect_delay_set(1, 3)
        client.connect_async(broker.host, broker.port, KEEPALIVE_S)
        client.loop_start()

    def send(self, topic: str, message: msgspec.Struct) -> None:
        """Dropped, if there is no connection."""
        if self.ready.is_set():
            self._client.publish(topic, msgspec.json.encode(message))

    def close(self) -> None:
        self.ready.clear()
        self._client.disconnect()
        self._client.loop_stop()
