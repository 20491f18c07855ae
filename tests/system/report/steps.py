"""What a reader does with the page, and sees on it."""


def drawn(page):
    """Waits until the page shows what its address says."""
    page.wait_for_selector("body[aria-busy=false]", state="attached")
    return page


def task_ids(page):
    return drawn(page).locator("#grid tbody th").all_inner_texts()


def opened(page, cell):
    drawn(page).locator(f"#grid .cell{cell}").first.click()
    return drawn(page).locator("#drawer")


def verdicts(page):
    """Those of the conversations that are in sight, from left to right."""
    return drawn(page).locator("#drawer .verdict .title strong:visible").all_text_contents()


def focused(page):
    return drawn(page).locator(":focus")


def with_a_wrong_call(episode, verdict):
    """An `edit` for `make_run`: the last call of every episode that has calls is wrong."""
    if episode.calls:
        verdict.reward = verdict.strict = 0
        verdict.cause, verdict.first_wrong_call = "wrong_argument", len(episode.calls) - 1
