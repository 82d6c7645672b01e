"""The command line's way to the service."""

import os

from assistant_service.core.paths import Paths
from assistant_service.protocol.channel import Channel
from assistant_service.protocol.client import Client


def service_client() -> Client:
    return Client(Paths(), _launch)


def _launch(replace: bool) -> Channel:
    from assistant_service.lifecycle.service import launch  # a service that is already running spares this import

    return launch(os.environ, replace)
