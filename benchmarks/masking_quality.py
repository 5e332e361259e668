"""What masking changes in real commands and errors, and its CPU time on the worst texts."""

import argparse
import json
import time
from pathlib import Path

from akashic_aurora.store.masking import mask

FIELDS = {
    "replay.jsonl": ("command", "output"),
    "sessions/failures.jsonl": ("command", "error"),
    "distractors.jsonl": ("trigger", "fix"),
}
WORST = (
    *("aB3+" * 16 + "\n", "aB3+", "a", "a.", "a-", "A1", "eyJ-", "sk-", "://a:", "a:b@", "!aB3"),
    *("token=$", "token: ", "password ", 'key="', "authorization:", "-----END PRIVATE KEY-----"),
    *("mysql -u ", "'a b' \"", "$(curl ", "echo x|", "curl <<a\n", "login ", "curl (", "`curl "),
)


def seconds(text: str) -> float:
    began = time.process_time()
    mask(text)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    data = parser.parse_args().data
    for name, fields in FIELDS.items() if data else ():
        rows = map(json.loads, (data / name).read_text("utf-8").splitlines())
        texts = {row[field] for row in rows for field in fields if row.get(field)}
        print(f"{name}: {sum(mask(text) != text for text in texts)} of {len(texts)} changed")
    for unit in WORST:
        worst = {size: "private key " + unit * (size // len(unit)) for size in (16_000, 64_000)}
        times = ", ".join(
            f"{size:,}: {seconds(text) * 1000:.0f} ms" for size, text in worst.items()
        )
        print(f"{unit[:26]!r:30} {times}")


if __name__ == "__main__":
    main()
