"""The input and output gates as the fleet uses them, with a model's help if it is given one."""

from __future__ import annotations

from akashic_aurora.fleet.models import Model
from akashic_aurora.fleet.probes import SECONDS, Prober
from akashic_aurora.gates import output_gate
from akashic_aurora.gates.judgement import INPUT, OUTPUT, Gate, GateFinding
from akashic_aurora.gates.recording import page
from akashic_aurora.gates.screening import Screened, screen, screen_input
from akashic_aurora.store.masking import mask
from akashic_aurora.store.settings import Settings
from akashic_aurora.store.store import Store


class Screens:
    def __init__(self, store: Store, model: Model | None = None) -> None:
        self.model = model
        self._store = store
        self._prober = model and Prober(model, lambda alert: page(store, alert))

    def input(self, text: str, source: str, seconds: float = SECONDS) -> Screened:
        return screen_input(self._store, text, source, self._probed(INPUT, text, seconds))

    def output(self, text: str, source: str, shown: str, *, sealed: bool = False) -> Screened:
        """`shown` is all that its author had before it. Secrets are masked, with no rewrite."""
        text = mask(text)
        found = [*output_gate.findings(text, shown), *self._probed(OUTPUT, text)]
        if sealed:  # a detail may quote the text, and any agent can read the gate's log
            found = [
                GateFinding(e.rule, e.feature, e.magnitude, f"it breaks the rule {e.rule}")
                for e in found
            ]
        return screen(self._store, OUTPUT, found, text, source)

    def _probed(self, gate: Gate, text: str, seconds: float = SECONDS) -> list[GateFinding]:
        if not (self._prober and Settings(self._store).gate):
            return []
        return self._prober.findings(gate, text, min(seconds, SECONDS))
