"""What the tests do in a browser."""

import base64
import gzip
import json
import re
from contextlib import contextmanager

MARKUP = "</script><script>document.title='ran'</script> {{ 7*7 }} {% raw %} ${x}"
PHONE = {"width": 390, "height": 700}
WAIT_MILLISECONDS = 15_000
# Playwright sees no download of an installed Firefox, so the file is taken from the link.
CATCH_FILES = """() => {
    const [blobs, create] = [new Map(), URL.createObjectURL];
    URL.createObjectURL = (blob) => { const url = create(blob); blobs.set(url, blob); return url; };
    HTMLAnchorElement.prototype.click = function () { window.caught = blobs.get(this.href); };
}"""


def visit(page, address):
    page.goto(address)
    page.wait_for_selector("body[data-ready]")


def reload(page):
    page.reload()
    page.wait_for_selector("body[data-ready]")


@contextmanager
def opened(browser, target, **options):
    """The page of a file or at an address. It must ask for nothing from elsewhere, and raise nothing."""
    address = target if isinstance(target, str) else target.as_uri()
    with browser.new_context(**options) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(WAIT_MILLISECONDS)
        page.on("request", lambda sent: sent.url.startswith((address, "data:", "blob:")) or faults.append(sent.url))
        page.on("pageerror", lambda error: faults.append(error))
        visit(page, address)
        yield page
        assert faults == []


def downloaded(page, button):
    """The bytes of the file that a button saves."""
    if page.context.browser.browser_type.name == "chromium":
        with page.expect_download() as download:
            page.click(button)
        return download.value.path().read_bytes()
    page.evaluate(CATCH_FILES)
    page.click(button)
    return bytes(page.evaluate("async () => [...new Uint8Array(await caught.arrayBuffer())]"))


def all_that_it_holds(html):
    """A page's source, with its packed parts unpacked."""
    parts = re.findall(r'type="text/plain">([^<]+)<', html)
    return html + json.dumps(
        [json.loads(gzip.decompress(base64.b64decode(part))) for part in parts], ensure_ascii=False
    )


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    boxes = "[document.documentElement, ...document.querySelectorAll('dialog')]"
    return page.wait_for_function(f"() => {boxes}.every((box) => box.scrollWidth <= box.clientWidth)").json_value()


def column(page, title, table="#table"):
    return page.locator(f"{table} td[data-title='{title}']").all_text_contents()


def close(page):
    page.click("#detail .close")
    page.wait_for_selector("#detail", state="hidden")


def open_word(page, word):
    page.fill("#search", word)
    page.locator("#table").get_by_role("button", name=word, exact=True).first.click()
    page.wait_for_selector("#detail")


def correct(page, word, label=None, score=None):
    open_word(page, word)
    if label:
        page.select_option("#new-label", label)
    if score:
        page.fill("#new-score", score)
    page.click("#correct")
    close(page)


def listed(page):
    """The state of each correction, by word."""
    rows = [row.locator("td").all_text_contents() for row in page.locator("#correction-list tbody tr").all()]
    return {word: state for word, _, state, _ in rows}
