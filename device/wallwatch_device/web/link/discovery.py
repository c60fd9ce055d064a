"""Finding a hall by multicast DNS, on the networks that a service listens on and no others."""

import ipaddress
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from queue import Empty, SimpleQueue

from zeroconf import Error, InterfaceChoice, IPVersion, ServiceBrowser, ServiceInfo, Zeroconf

from wallwatch_device.web.addresses import network_addresses
from wallwatch_device.web.link.joining import Address

log = logging.getLogger(__name__)
SERVICE = "_wallwatch-hall._tcp.local."
SEARCH_S = 5.0
RECHECK_S = 5.0


@contextmanager
def announced(hall: str, listening: Address) -> Iterator[None]:
    over = threading.Event()
    thread = threading.Thread(target=_announce, args=(hall, listening, over), name="announcer", daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def _announce(hall: str, listening: Address, over: threading.Event) -> None:
    """Afresh whenever the laptop's addresses change, since zeroconf's sockets are bound to the old ones."""

    def addresses() -> list[str]:
        return sorted(network_addresses()) if _is_any(listening.host) else [listening.host]

    while not over.is_set():
        now, name = addresses(), f"{hall}.{SERVICE}"
        with ExitStack() as stack:
            try:
                service = ServiceInfo(
                    SERVICE, name, listening.port, server=f"wallwatch-{hall}.local.", parsed_addresses=now
                )
                # The name is random, so there is no need to wait and hear if it is taken.
                zeroconf = stack.enter_context(_zeroconf(listening.host))
                zeroconf.register_service(service, cooperating_responders=True)
            except (OSError, RuntimeError, Error) as error:
                log.warning("The hall cannot announce itself (%s). Give the tables its address.", error)
            while not over.wait(RECHECK_S) and addresses() == now:
                pass


def halls(own_host: str) -> Iterator[tuple[str, Address]]:
    """Each one's id and address, as they answer. Anyone can claim either: only the code proves a hall."""
    names: SimpleQueue[str] = SimpleQueue()
    try:
        with _zeroconf(own_host) as zeroconf:
            ServiceBrowser(zeroconf, SERVICE, [lambda name, **_: names.put(name)])
            deadline, seen = time.monotonic() + SEARCH_S, set()
            while (left_s := deadline - time.monotonic()) > 0:
                name = names.get(timeout=left_s)
                if (
                    name not in seen
                    and (service := zeroconf.get_service_info(SERVICE, name))
                    and service.port
                ):
                    seen.add(name)
                    for host in service.parsed_addresses(IPVersion.V4Only):
                        yield name.partition(".")[0], Address(host, service.port)
    except Empty:
        return
    except (OSError, RuntimeError, Error) as error:
        log.warning("The network cannot be searched for a hall: %s", error)


def _is_any(host: str) -> bool:
    return ipaddress.ip_address(host).is_unspecified


def _zeroconf(host: str) -> Zeroconf:
    return Zeroconf(InterfaceChoice.All if _is_any(host) else [host])
