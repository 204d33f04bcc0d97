"""What a person does on any page."""

import re

from playwright.sync_api import expect


def settle(tab):
    """Waits for the page to start answering, and then to finish."""
    tab.wait_for_timeout(400)
    expect(tab.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def button(within, name):
    return within.get_by_role("button", name=name).filter(visible=True).first


def press(tab, name, within=None):
    unfolded(tab)
    button(within or tab, name).click()
    settle(tab)


def unfolded(tab):
    """While a panel slides open, the driver scrolls it to reach what a person cannot yet see. The
    scrolling closes a list, and moves a button from under the pointer."""
    tab.wait_for_function(
        "[...document.querySelectorAll('details')]"
        ".every(panel => !panel.style.height && !panel.getAnimations().length)"
    )


def choose(tab, label, option):
    unfolded(tab)
    box = tab.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    tab.get_by_role("option", name=option).first.click()
    settle(tab)


def field(tab, label):
    return tab.locator(f'input[aria-label="{label}"]').last


def type_in(tab, label, text):
    field(tab, label).fill(str(text))
    field(tab, label).press("Enter")
    settle(tab)


def go_to(tab, page):
    tab.get_by_test_id("stTopNavLink").filter(has_text=re.compile(page)).last.click()
    settle(tab)


def sees(tab, text):
    expect(tab.get_by_text(text).filter(visible=True).first).to_be_visible()


def charts(tab, count):
    drawn = tab.locator(".nb-chart.js-plotly-plot")
    expect(drawn).to_have_count(count)
    return drawn


def scrolls_sideways(tab):
    return tab.get_by_test_id("stMain").evaluate("main => main.scrollWidth > main.clientWidth")


def slow_double_click(tab, target):
    """The page is redrawn between the halves. Only the browser knows that they are one gesture."""
    target.hover()
    for half in (1, 2):
        tab.mouse.down(click_count=half)
        tab.mouse.up(click_count=half)
        settle(tab)


def cards(tab):
    return tab.locator("button.nb-card")
