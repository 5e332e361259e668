"""The warm process of `warm_hooks.py`. It forks once for each request on its standard input."""

import gc
import marshal
import os
import re
import sys
import tempfile
import traceback
from importlib import import_module


def serve():
    streams = [tempfile.TemporaryFile(buffering=0) for _ in range(4)]  # noqa: SIM115
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        while requests.peek(1):
            arguments, data, cwd, environment = marshal.load(requests)
            for stream, content in zip(streams, (data, b"", b"", b""), strict=True):
                stream.truncate(0)
                os.pwrite(stream.fileno(), content, 0)
                stream.seek(0)
            if not (child := os.fork()):
                run_hook(arguments, cwd, environment, streams)
            os.waitpid(child, 0)
            out, err, loaded = map(content_of, streams[1:])
            marshal.dump((out, err), replies)
            replies.flush()
            if loaded:
                preload(*marshal.loads(loaded))


def run_hook(arguments, cwd, environment, streams):
    """What the launcher does. The last stream is told what the hook had to import and compile."""
    try:
        for number, stream in enumerate(streams[:3]):
            os.dup2(stream.fileno(), number)
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(environment)
        known, patterns, compile_ = len(sys.modules), [], re._compiler.compile
        re._compiler.compile = lambda *pattern: patterns.append(pattern) or compile_(*pattern)
        import_module("akashic_aurora.doors.hook").main(arguments)
        compiled = [(text, int(flags)) for text, flags in patterns]
        streams[3].write(marshal.dumps(([*sys.modules][known:], compiled)))
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
    finally:
        os._exit(0)  # an installed command ends in `|| true`


def preload(modules, patterns):
    for name in modules:
        if name.startswith("akashic_aurora"):
            import_module(name)
    for text, flags in patterns:
        re.compile(text, flags)


def content_of(stream):
    stream.seek(0)
    return stream.read()


if __name__ == "__main__":
    gc.disable()
    sys.path.append(sys.argv[1])
    serve()
