"""Delivering a job's reminder or result to an agent, the person, a file or a webhook."""

from __future__ import annotations

import json
import os
import urllib.request
from http.client import HTTPException
from urllib.error import HTTPError

from akashic_aurora.coordination import bus, pages
from akashic_aurora.coordination.identity import BIFROST
from akashic_aurora.coordination.schedule import Job
from akashic_aurora.fleet.urls import is_web_address
from akashic_aurora.store.events import Event
from akashic_aurora.store.store import Store
from akashic_aurora.util import files
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.process.deadlines import Deadline
from akashic_aurora.util.text import gist, shorten

AUTOPILOT = "autopilot"
# A webhook of `env:NAME` is the URL in that variable, for one that is a secret.
FROM_ENVIRONMENT = "env:"
TIMEOUT_SECONDS = 10


def page(store: Store, text: str, author: str = AUTOPILOT) -> Event:
    return store.event("page", {"agent": author, "text": gist(text, pages.MAX_TEXT)})


def mail(store: Store, to: str, text: str) -> Event:
    return bus.letter(store, BIFROST, to, shorten(text, bus.MAX_TEXT))


def send_out(job: Job, report: dict[str, object]) -> None:
    """To the job's file and webhook, where it has them. Raises AuroraError if either fails."""
    body = json.dumps(report).encode()
    if job.file:
        _append(job.file, body + b"\n")
    if job.webhook:
        _post(job.webhook, body)


def _append(path: str, line: bytes) -> None:
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe would hold everything up
        raise AuroraError(f"{path} is not a regular file")
    try:
        files.append(path, line)
    except OSError as error:
        raise AuroraError(f"cannot write {path}: {error.strerror}") from None


def _post(webhook: str, body: bytes) -> None:
    """No error quotes the URL, and no redirect is followed."""
    url = webhook
    if webhook.startswith(FROM_ENVIRONMENT):
        url = os.environ.get(variable := webhook.removeprefix(FROM_ENVIRONMENT), "")
        if not is_web_address(url):
            raise AuroraError(f"${variable} holds no http or https URL where the autopilot runs")
    try:
        request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
        opener = urllib.request.build_opener(_NoRedirects)
        # The whole autopilot waits for this, and a socket's timeout holds for one read only.
        Deadline(TIMEOUT_SECONDS).run(lambda: opener.open(request, timeout=TIMEOUT_SECONDS).close())
    except HTTPError as error:
        error.close()
        raise AuroraError(f"the webhook answered {error.code}") from None
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        why = getattr(cause, "strerror", None) or type(cause).__name__
        raise AuroraError(f"the webhook was not reached: {why}") from None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        return None
