"""The manual's links lead somewhere, and the verbs and flags that it names exist."""

import os
import re

import pytest
from support.repo import CHECKOUT

from akashic_aurora.verbs.base.table import VERBS

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the manual's commands are for sh")
PAGES = [*sorted(CHECKOUT.glob("*.md")), *sorted(CHECKOUT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_heading_and_verbs_in_prose_exist(page):
    text = re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else [""]
        assert anchor in [
            re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
        ]
    for said in re.findall(r"`aurora ([a-z][^`]*)`", text):
        first, *rest = said.split()
        verbs = [verb for verb in VERBS.values() if verb.name.split()[0] == first]
        flags = {each.spelling for verb in verbs for each in verb.parameters} | {"--json", "--help"}
        used = [
            word for word in " ".join(rest).partition("-- ")[0].split() if word.startswith("--")
        ]
        assert verbs and flags.issuperset(used), said
