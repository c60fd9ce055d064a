"""The service as a process of its own."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

from tests.device.table.serving import TOKEN

WALLWATCH = (sys.executable, "-m", "wallwatch_device")


class Process:
    def __init__(self, popen):
        self.popen = popen
        self.url, self.referee_url = (re.search(r"http\S+", popen.stdout.readline())[0] for _ in range(2))
        self.started = time.monotonic()
        """Just before a clip's first frame."""
        headers = {"authorization": f"Bearer {TOKEN}"}
        self.api = httpx.Client(base_url=f"{self.url}api/v1/", headers=headers, timeout=60, verify=False)

    def get(self, path, **query):
        return self.api.get(path, params=query).raise_for_status().json()


@contextmanager
def running(*arguments, program=WALLWATCH, **environment):
    """Leaving the block kills it, as `kill -9` does."""
    command = [*program, *map(str, arguments), "--host", "127.0.0.1"]
    environment = os.environ | {"WALLWATCH_TOKEN": TOKEN} | environment
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, env=environment
    ) as popen:
        try:
            process = Process(popen)
            with process.api:
                yield process
        finally:
            popen.kill()
