"""Finding pages through SearXNG's JSON API."""

from __future__ import annotations

import json
from urllib.parse import urlencode, urlsplit

from akashic_aurora.fleet.research import fetching
from akashic_aurora.fleet.research.addresses import Reach, Target
from akashic_aurora.fleet.research.failures import FetchError, PostponedError
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.process.deadlines import Deadline


class Searxng:
    """A person named the server, so it may be private. That says nothing for its results."""

    def __init__(self, url: str) -> None:
        try:
            Target.of(url)
        except FetchError as error:
            raise UsageError(f"--searxng: {error}: give one like http://localhost:8888") from None
        self._endpoint = url.partition("?")[0].rstrip("/").removesuffix("/search") + "/search"
        self._reach = Reach([urlsplit(url).netloc])

    def search(self, query: str, deadline: Deadline) -> list[str]:
        """Addresses alone, best first. Snippets were not fetched, so no model sees them."""
        url = f"{self._endpoint}?{urlencode({'q': query[:200], 'format': 'json'})}"
        try:
            reply = json.loads(fetching.get(url, self._reach, deadline).body)
            found = [each["url"] for each in reply["results"] if isinstance(each.get("url"), str)]
        except FetchError as error:
            advice = "add `json` to `search.formats` in its settings.yml"
            advice = advice if error.status == 403 else "check the server"
            raise PostponedError(f"SearXNG failed, as {error}: {advice}") from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise PostponedError("SearXNG's answer is not its JSON: check --searxng") from None
        if not found and reply.get("unresponsive_engines"):
            raise PostponedError("SearXNG's engines did not respond: try again later")
        return found
