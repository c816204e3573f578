"""Fetching over HTTP, with retries."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

import requests

from lidc_cad.errors import InputError

PAUSES = (0.25, 1, 3, 8)  # seconds before each retry
TIMEOUT = 30  # seconds of silence
MAX_BYTES = 64 * 2**20  # TCIA's XML zip has 9 MB
_PASSING_STATUS = (408, 429, 500, 502, 503, 504)

_Result = TypeVar("_Result")
_local = threading.local()


def fetch(url: str, check: Callable[[bytes], _Result], first_bytes: int | None = None) -> _Result:
    """Return what `check` makes of the body. A `ValueError` from it counts as a failed attempt."""
    if not hasattr(_local, "session"):
        _local.session = requests.Session()  # one a thread, as sessions are not thread-safe
    headers = {"Range": f"bytes=0-{first_bytes - 1}"} if first_bytes else {}
    advice = "What has arrived is kept; run again to resume."
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            with _local.session.get(url, headers=headers, timeout=TIMEOUT, stream=True) as response:
                if response.ok:
                    return check(_body(response))
                problem = f"the server answered {response.status_code} {response.reason}"
                if response.status_code not in _PASSING_STATUS:
                    advice = "Check `idc_url` or `tcia_url`."
                    break
        except requests.RequestException as error:
            problem = f"the connection failed with {type(error).__name__}"
        except ValueError as error:
            problem = str(error)
    raise InputError(f"{url} could not be downloaded: {problem}. {advice}")


def _body(response: requests.Response) -> bytes:
    body = bytearray()
    for chunk in response.iter_content(2**18):
        body += chunk
        if len(body) > MAX_BYTES:
            raise ValueError("it is larger than the limit of 64 MB")
    return bytes(body)
