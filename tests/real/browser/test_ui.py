"""The page and the report, in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.experiment import append, exposures
from support.page import MARKUP, serving
from support.repo import DB_ERROR, DB_LESSON

from akashic_aurora.fleet.research.tasks import DIVIDER

expect.set_options(timeout=60_000)

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
TABS = ("Overview", "Lessons", "Live", "Audit")
LOCAL = ("http://127.0.0.1:", "file:")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield driver.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def page(browser):
    """No test may leave a script error, a breach of the policy or a request to elsewhere."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith(LOCAL) or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def ui(repo, page):
    with serving(repo) as served:
        yield served


def settled(page):
    expect(page.locator(".panel").first).to_be_attached()
    expect(page.locator("[aria-busy]")).to_have_count(0)
    assert page.locator(".problem[role=alert]").all_inner_texts() == []


def visit(page, ui, tab):
    if page.url == "about:blank":
        page.goto(ui.link)
        settled(page)
    page.get_by_role("link", name=tab).click()
    expect(page.locator("h1")).to_have_text(tab)
    settled(page)


def press(page, label):
    """A button of the topmost sheet."""
    page.locator("dialog").last.get_by_role("button", name=label, exact=True).click()


def test_the_key_leaves_the_address_bar_and_is_needed(browser, page, ui):
    page.goto(ui.link)
    settled(page)
    assert ui.token not in page.url and page.context.cookies() == []
    page.reload()
    settled(page)
    with browser.new_page() as stranger:
        stranger.goto(page.url)
        expect(stranger.get_by_role("alert")).to_contain_text("open the link")


def test_an_empty_store_says_so_and_claims_nothing(page, ui):
    said = ("Nothing to compare yet", "no lessons yet", "No agent is here", "found nothing")
    for tab, words in zip(TABS, said, strict=True):
        visit(page, ui, tab)
        expect(page.locator("main")).to_contain_text(words)
        expect(page.locator(".chart")).to_have_count(0)


@pytest.mark.parametrize(("sessions", "verdict"), [(4, "Too little data"), (60, "Helps")])
def test_the_overview_claims_what_effect_claims(repo, page, ui, sessions, verdict):
    repo.teach(DB_LESSON)
    append(repo, exposures("migrate", shown="rrru" * sessions, withheld="ruuu" * sessions))
    found = repo.ok("effect")
    visit(page, ui, "Overview")
    assert found["verdict"] == verdict.lower().replace(" ", "-")
    expect(page.locator(".claim")).to_contain_text(f"{verdict} {found['summary'].capitalize()}")
    if verdict == "Helps":
        bounds = "from {:+.0f} to {:+.0f}".format(*(100 * found[e] for e in ("low", "high")))
        expect(page.get_by_role("img", name=bounds)).to_be_visible()


def test_a_lesson_is_found_voted_on_edited_and_retired(repo, page, ui):
    repo.teach(DB_LESSON, {"id": "other", "trigger": "Pushing is refused", "fix": "Pull first"})
    visit(page, ui, "Lessons")
    page.keyboard.press("/")
    page.keyboard.type("fresh clone\n")
    expect(page.get_by_text("Pushing is refused")).to_have_count(0)
    page.get_by_role("button", name=DB_LESSON["trigger"]).press("Enter")
    press(page, "Useful")
    expect(page.locator(".tallies")).to_contain_text("1useful")
    expect(page.get_by_role("button", name="Useful")).to_be_focused()

    press(page, "Edit")
    page.get_by_label("When").fill("Tables are missing")
    page.get_by_label("Fix").fill("")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("missing or empty")
    page.get_by_label("Fix").fill("Run `make schema`.")
    press(page, "Save")
    expect(page.locator(".facts")).to_contain_text("Tables are missing")
    assert repo.lesson("migrate")["fix"] == "Run `make schema`."

    press(page, "Retire")
    press(page, "Retire")
    expect(page.get_by_text("It is retired.")).to_be_visible()
    assert not repo.lesson("migrate")["active"]
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.get_by_role("status")).to_be_attached()


@pytest.mark.parametrize("by_hand", [False, True])
def test_duplicates_are_merged_after_a_preview(repo, page, ui, by_hand):
    repo.teach(DB_LESSON, DB_LESSON | {"id": "twin"})
    visit(page, ui, "Lessons")
    for name in ("migrate", "twin") * by_hand:
        page.get_by_label(f"Choose {name}").check()
    page.get_by_role("button", name="Merge chosen…" if by_hand else "Merge…").click()
    expect(page.locator("dialog")).to_contain_text("Replaces")
    assert repo.ok("stats")["lessons"] == 2
    press(page, "Merge")
    expect(page.get_by_text("No lesson needs attention.")).to_be_visible()
    assert repo.ok("stats")["lessons"] == 1


def test_a_mined_lesson_shows_the_episode_that_taught_it(wired, page, ui):
    session = wired.session()
    session.fail("make test", DB_ERROR)
    session.succeed("make migrate")
    session.succeed("make test")
    visit(page, ui, "Lessons")
    page.get_by_role("button", name="fails with").click()
    steps = page.locator("dialog .happenings .mono")
    expect(steps).to_have_text(["make test", "make migrate", "make test"])


def test_the_feed_has_room_for_a_derived_name_and_its_longest_label(wired, page, ui):
    session = wired.session(agent="opencode-0d0b0d0b")
    session.begin()
    session.fail("make test", DB_ERROR)
    session.succeed("make test")
    visit(page, ui, "Live")
    entry = page.locator(".happenings li", has_text="recovered")
    name, label, text = (entry.locator(f"> {part}") for part in (".who", ".badge", "div"))
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth")
    box = label.bounding_box()
    assert (box["height"], box["x"] + box["width"] < text.bounding_box()["x"]) == (20, True)


def test_updates_leave_a_half_written_message_and_the_focus_alone(repo, page, ui):
    repo.ok("bus", "send", "Which port?", "--to", "tester", "--agent", "backend")
    visit(page, ui, "Live")
    page.get_by_label("To", exact=True).fill("backend")
    page.get_by_label("Message").fill("Please wait")
    repo.ok("lock", "src/app.py", "--agent", "backend")
    expect(page.get_by_role("region", name="Locks")).to_contain_text("src/app.py")
    page.keyboard.type(" for me")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("Sent to backend, as tester")

    thread = page.get_by_role("button", name="Which port?")
    thread.focus()
    repo.ok("bus", "send", "Anybody?", "--to", "all", "--agent", "backend")
    expect(page.get_by_role("button", name="Anybody?")).to_be_visible()
    expect(thread).to_be_focused()
    page.keyboard.press("Enter")
    page.locator("dialog").get_by_label("Message").fill("8443")
    page.keyboard.press("Escape")
    thread.click()
    press(page, "Send")
    expect(page.locator("dialog .rows")).to_contain_text("8443")
    mail = repo.ok("bus", "inbox", "--agent", "backend")["messages"]
    assert [(e["text"], e["kind"]) for e in mail] == [
        ("Please wait for me", "note"),
        ("8443", "reply"),
    ]


def test_the_page_says_when_the_server_has_gone(page, ui):
    visit(page, ui, "Live")
    ui.process.kill()
    expect(page.get_by_role("alert").first).to_contain_text("does not answer")


def test_a_draft_is_read_and_sent_back(repo, page, ui):
    repo.write("research/drafts/locks.md", f"# How do locks work?\n\n{DIVIDER}\nBy turns.\n")
    visit(page, ui, "Audit")
    page.get_by_role("button", name="How do locks work?").click()
    expect(page.locator("dialog pre")).to_contain_text("By turns.")
    page.get_by_label("Corrections").fill("Cite the manual")
    press(page, "Send back")
    expect(page.get_by_text("1 question queued")).to_be_visible()
    assert "Cite the manual" in (repo.root / "research/queue/locks.md").read_text()


def is_inert(page):
    return page.evaluate("!window.planted && !document.querySelector('#planted')")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_markup_in_every_kind_of_stored_text_is_shown_as_text(wired, page, ui):
    texts = dict.fromkeys(("trigger", "tried", "result", "tags", "source", "author"), MARKUP)
    wired.teach(DB_LESSON | texts | {"fix": f"`{MARKUP}` {MARKUP}"})
    session = wired.session(agent=MARKUP)
    session.begin()
    session.ok("task", "claim", session.ok("task", "add", MARKUP, "--body", MARKUP)["id"])
    session.ok("lock", "<b id=planted>", "--reason", MARKUP)
    session.ok("bus", "send", MARKUP, "--to", "all")
    session.ok("page", MARKUP)
    session.fail(f"./check '{MARKUP}'", f"{DB_ERROR} {MARKUP}")
    assert session.is_denied(f"rm -rf / '{MARKUP}'")
    wired.ok("schedule", "add", MARKUP, "--in", "1h")
    wired.write("research/drafts/marked.md", f"# {MARKUP}\n\n{DIVIDER}\n{MARKUP}\n")
    page.set_viewport_size({"width": 360, "height": 700})
    regions = {
        "Overview": [],
        "Lessons": ["Lessons and notes"],
        "Live": ["Agents", "Feed", "Bifrost", "Locks", "Tasks"],
        "Audit": ["Gate verdicts", "Research drafts", "Schedule", "The story"],
    }
    for tab, names in regions.items():
        visit(page, ui, tab)
        for name in names:
            expect(page.get_by_role("region", name=name)).to_contain_text('<img id="planted"')
        assert is_inert(page) and fits(page)
        for opener in page.locator("button.link").all():
            opener.click()
            settled(page)
            assert is_inert(page)
            press(page, "Close")
            expect(page.locator("dialog")).to_have_count(0)


def test_the_report_works_from_one_file(repo, page):
    plain = ({"id": f"l{n}", "trigger": f"Case {n}", "fix": "Do it"} for n in range(110))
    repo.teach(DB_LESSON | {"fix": MARKUP}, *plain)
    append(repo, exposures("migrate", shown="rrru" * 60, withheld="ruuu" * 60))
    repo.ok("ui", "--export", "report.html")
    page.goto((repo.root / "report.html").as_uri())
    expect(page.locator(".claim")).to_contain_text("Helps")
    lessons = page.get_by_role("region", name="Lessons")
    lessons.get_by_role("button", name="Next").click()
    expect(lessons).to_contain_text(MARKUP)
    page.get_by_label("Search lessons").fill("FRESH clone")
    expect(lessons.get_by_role("listitem")).to_have_count(1)
    lessons.get_by_role("button", name="fresh clone").click()
    expect(page.locator("dialog")).to_contain_text(DB_ERROR)
    assert is_inert(page)


def test_the_theme_follows_the_system_until_one_is_chosen(page, ui):
    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    visit(page, ui, "Overview")
    light = background()
    page.emulate_media(color_scheme="dark")
    expect(page.get_by_role("button", name="Light theme")).to_be_visible()
    assert background() != light
    page.get_by_role("button", name="Light theme").click()
    page.keyboard.press("4")
    page.reload()
    expect(page.locator("h1")).to_have_text("Audit")
    assert background() == light
