"""How often the <aurora-remember> line comes for a lasting rule, and for any other prompt.

Each repository is scored with weights and a threshold fitted on the others. `--fit` writes the
product's weights, from all of them. It needs numpy.
"""

from __future__ import annotations

import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from corpus import Row, parser, rows, share

from akashic_aurora.harnesses.hooks import MAX_PROMPT
from akashic_aurora.memory.remember import lasting, sketches
from akashic_aurora.memory.rules.typed import own_words
from akashic_aurora.store.actions import admit

Weights = dict[str, float]
BIAS = "any sentence"
# What English alone suggests. A hundred rules are too few to learn from nothing, so the fit is
# drawn towards these, and towards zero for the rest.
PRIOR: Weights = {
    **dict.fromkeys(("always", "remember"), 1.5),
    **dict.fromkeys(("ban", "must not", "told", "instruction file", "said again", "we do"), 1),
    **dict.fromkeys(("taste", "reproach", "directive on method", "generic directive"), 0.7),
    **dict.fromkeys(("contrast", "ensure", "use", "custom", "you must", "excess", "any"), 0.5),
    **dict.fromkeys(("branch", "writing", "craft", "permission", "objection", "habit"), 0.5),
    **dict.fromkeys(("belongs", "this and not that", "ours", "rejection"), 0.5),
    **dict.fromkeys(("correction", "nothing but a directive"), 0.5),
    **dict.fromkeys(("product", "for now", "enquiry", "wants an answer", "long"), -0.5),
}
PULL = 40
IMPORTANCE = {"rule": 5, "fact": 2, "none": 1, "unsure": 0}
# The share of the training repositories' other prompts that the threshold lets through.
FALSE_ALARMS = 0.075
# A prompt is as lasting as its best sentence. The fit uses a smooth maximum, this sharp.
SHARPNESS = 2
STEPS = 300


def read(sayings: list[Row]) -> None:
    """Give each row its sentences, as the hook would find them after the sessions before."""
    with tempfile.TemporaryDirectory() as folder:
        for row in sorted(sayings, key=lambda row: (row["run"], row["row"])):
            path, session = f"{folder}/{row['repo']}", str(row["run"])
            found = lasting.read(
                own_words(admit(row["text"], MAX_PROMPT)),
                sketches.of_other_sessions(path, session),
                is_rejection=row["kind"] == "rejection",
            )
            sketches.keep(path, session, [each.sketch for each in found if each.sketch])
            row["sentences"] = found


def score(row: Row, weights: Weights) -> float:
    return max((each.score(weights) for each in row["sentences"]), default=-99.0)


def fit(sayings: list[Row]) -> Weights:
    """Logistic regression by AdaGrad, with the threshold folded into the bias."""
    used = [row for row in sayings if row["sentences"]]
    found = [(at, each) for at, row in enumerate(used) for each in row["sentences"]]
    names = sorted({name for _, each in found for name in each.features})
    table = np.array([[name in each.features for name in names] for _, each in found], float)
    owner = np.array([at for at, _ in found])
    wanted = np.array([row["label"] != "none" for row in used])
    importance = np.array([IMPORTANCE[row["label"]] for row in used])
    prior = np.array([PRIOR.get(name, 0) for name in names], float)
    pull = np.array([0 if name == BIAS else PULL for name in names])
    fitted, squares = prior.copy(), np.full(len(names), 1e-8)
    for _ in range(STEPS):
        each = np.exp(SHARPNESS * (table @ fitted))
        total = np.bincount(owner, each)
        error = importance * (1 / (1 + total ** (-1 / SHARPNESS)) - wanted)
        slope = table.T @ (error[owner] * each / total[owner]) + pull * (fitted - prior)
        squares += slope**2
        fitted -= 0.5 * slope / np.sqrt(squares)
    weights = {name: round(float(weight), 2) for name, weight in zip(names, fitted, strict=True)}
    others = [score(row, weights) for row in sayings if row["label"] == "none"]
    weights[BIAS] = round(weights[BIAS] - float(np.quantile(others, 1 - FALSE_ALARMS)), 2) - 0.005
    return weights


def write(weights: Weights) -> None:
    lines = "".join(f'    "{name}": {round(weight, 3)},\n' for name, weight in weights.items())
    Path(lasting.__file__).with_name("weights.py").write_text(
        '"""What each feature of a sentence is worth. `benchmarks/remember_quality.py --fit`'
        f' writes it."""\n\nWEIGHTS = {{\n{lines}}}\n'
    )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--fit", action="store_true", help="write the product's weights")
    arguments = options.parse_args()
    sayings = rows(arguments.data / "sessions" / "sayings.jsonl")
    read(sayings)
    repositories = sorted({row["repo"] for row in sayings})
    cued, met = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for repository in repositories:
        weights = fit([row for row in sayings if row["repo"] != repository])
        for row in (row for row in sayings if row["repo"] == repository):
            is_cued, label = score(row, weights) > 0, row["label"]
            met.update([(repository, label), ("all", label)])
            cued.update([(repository, label), ("all", label)] if is_cued else [])
            if arguments.verbose and label == ("none" if is_cued else "rule"):
                print(f"{repository} {label}: {row['text'][:200]!r}")
    for name in (*repositories, "all"):
        shares = (f"{label} {share(cued[name, label], met[name, label])}" for label in IMPORTANCE)
        print(f"{name:<14} {'  '.join(shares)}")
    if arguments.fit:
        write(fit(sayings))


if __name__ == "__main__":
    main()
