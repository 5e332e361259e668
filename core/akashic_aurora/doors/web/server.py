"""The web UI's HTTP server, on loopback, until Ctrl-C."""

from __future__ import annotations

import json
import os
import socket
import sys
import threading
import webbrowser
from contextlib import suppress

from akashic_aurora.doors.web import allowlist, app
from akashic_aurora.store.project import Project
from akashic_aurora.util.errors import AuroraError

LOOPBACK = "127.0.0.1"
# A verb that is still at work after this is left behind, which the store is made to survive.
GRACE_SECONDS = 1


def serve(project: Project, port: int, *, browse: bool, as_json: bool) -> None:
    import uvicorn

    with _listen(port) as listener, suppress(KeyboardInterrupt):
        port, keys = listener.getsockname()[1], app.Keys()
        config = uvicorn.Config(
            app.build(project, port, keys),
            log_level="error" if os.environ.get("AURORA_DEBUG") else "critical",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        allowlist.prepare()
        # What follows the # is sent to no server, and the page takes it out of the address bar.
        door = f"http://{LOOPBACK}:{port}/#key="
        link = door + keys.token
        said = f"Mission control is at {link}\nWhoever has that link acts as you. Ctrl-C ends it."
        print(json.dumps({"url": link}) if as_json else said, flush=True)
        if browse and _has_screen():
            threading.Thread(target=webbrowser.open, args=[door + keys.ticket], daemon=True).start()
        uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise AuroraError(f"cannot use port {port}, {reason}: pick another with --port") from None


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in our own terminal."""
    named = any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    return named or sys.platform in ("darwin", "win32")
