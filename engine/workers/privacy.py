"""Whether the evidence may be sent to an address: only under TLS, or within this machine."""

import ipaddress
from urllib.parse import urlsplit

from engine.text import printable


def is_private(address: str) -> bool:
    """By the address alone. A name can lead anywhere, so only `localhost` counts as this machine."""
    try:
        parts = urlsplit(address)
        if parts.scheme == "tls" or parts.hostname == "localhost":
            return True
        return ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return False


def exposure(scheduler: str, *workers: str) -> str | None:
    """A line that names the first of these that would get the scans unencrypted, if any would."""
    for role, address in (("the scheduler", scheduler), *(("the worker", worker) for worker in workers)):
        if not is_private(address):
            return (
                f"{role} at {printable(address)} uses neither TLS nor loopback, so the scans would cross the"
                " network unencrypted; start the cluster with --protocol tls (see docs/cluster.md), or on one"
                " machine with --host 127.0.0.1"
            )
    return None
