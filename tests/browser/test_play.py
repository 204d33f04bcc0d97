from playwright.sync_api import expect

from bandit.environments.loading import load_scenario
from bandit.runs.saved import SavedRun
from bandit.store import Store
from tests.browser.actions import button, cards, choose, scrolls_sideways, sees, slow_double_click


def opened(tab):
    return tab.locator("button.nb-card[aria-pressed=true]")


def counts(saved):
    state = saved.load()[1].play_state
    return state.turns, state.opened


def test_each_click_and_key_counts_once(site):
    saved = SavedRun.create(Store(), "one", load_scenario("edition"), ["linucb", "linucb"])
    tab = site.open(lag=0.05)
    slow_double_click(tab, cards(tab).nth(1))
    expect(opened(tab)).to_have_count(2)  # the two columns are the same
    expect(cards(tab).nth(5).locator(".nb-teaser")).to_be_visible()
    tab.reload()
    expect(opened(tab)).to_have_count(2)

    other = site.open()
    sees(other, "Round 1.")
    slow_double_click(tab, button(tab, "Next edition"))
    sees(tab, "Round 2.")
    button(other, "Next edition").click()
    sees(other, "already ended in another tab")
    other.close()
    assert counts(saved) == (1, 1)

    cards(tab).first.click()
    button(tab, "Undo").click()
    expect(opened(tab)).to_have_count(0)
    choose(tab, "Reading as", "Market watcher")
    tab.keyboard.type("1n12nnn3unun")  # one U closes a card, and one takes back a round
    sees(tab, "Round 7.")
    expect(tab.locator(".nb-play")).to_have_attribute("aria-busy", "false")
    assert counts(saved) == (6, 4)
    button(tab, "Go back to Season-ticket holder").click()
    expect(tab.get_by_role("combobox", name="Reading as")).to_have_value("Season-ticket holder")

    button(tab, "Start over").click()
    button(tab, "Erase and start over").press("n")
    assert counts(saved) == (6, 4)
    button(tab, "Erase and start over").click()
    sees(tab, "Round 1.")


def test_the_pages_fit_and_the_keyboard_reaches_them(site):
    tab = site.open()
    expect(cards(tab)).to_have_count(12)
    cards(tab).first.focus()
    for key in ("Tab", "ArrowRight", "Enter", "4", "n"):
        tab.keyboard.press(key)
    sees(tab, "Round 2.")
    expect(cards(tab).nth(5)).to_be_focused()
    assert [
        move.position
        for move in SavedRun(Store(), 1).load()[1].play_state.moves[4:8]
        if move.opened
    ] == [2, 4]
    tab.keyboard.type("1234")
    for width, height in [(853, 480), (1280, 800)]:
        tab.set_viewport_size({"width": width, "height": height})
        tab.wait_for_function(
            "main => main.scrollHeight <= main.clientHeight",
            arg=tab.get_by_test_id("stMain").element_handle(),
        )

    topics = [f"Topic {n}, whose name goes on for far too long" for n in range(24)]
    headlines = [{"topic": topic, "headline": topic * 5} for topic in topics]
    many = SavedRun.create(
        Store(), "many", load_scenario("today").with_headlines(headlines), ["linucb"] * 4
    )
    tab.goto(f"{site.url}/?run={many.id}")
    expect(tab.locator("div.nb-taste")).to_have_count(4 * 24)
    choose(tab, "Reading as", "My own mix")
    button(tab, "Mix").click()
    tab.get_by_role("slider", name="Homebodies").press("End")
    tab.keyboard.type("4n")
    sees(tab, "Round 2.")
    assert counts(many) == (1, 1)
    assert many.load()[1].play_state.setup.interests["Homebodies"] == 1
    assert not scrolls_sideways(tab)
