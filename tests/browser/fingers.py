"""Touches that pass through Chromium's own gesture detection, as a real finger's do."""

import time

_TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Finger:
    """Its events carry their own times, so a loaded machine cannot slow a double tap down."""

    def __init__(self, page):
        self._page = page
        self._session = page.context.new_cdp_session(page)
        self._time = time.time()

    def tap(self, point, times=1):
        self._pause()
        for _ in range(times):
            self.tap_again(point)

    def tap_again(self, point):
        self._send("touchStart", point, after=0.06)
        self._send("touchEnd")
        self._settle()

    def swipe(self, point, right=0, down=0, *, lifts=True):
        """It comes to rest before it lifts, so the page does not coast."""
        self._pause()
        self._send("touchStart", point)
        for step in range(1, 9):
            self._send("touchMove", (point[0] + right * step / 8, point[1] + down * step / 8))
        self._settle()
        self._send("touchEnd" if lifts else "touchCancel", after=0.3)
        self._settle()

    def _pause(self):
        self._settle()
        self._time = max(self._time + 1, time.time())

    def _send(self, kind, *points, after=0.02):
        self._time += after
        if kind == "touchMove":  # From a time in the future, Chromium would extrapolate backwards.
            time.sleep(max(self._time - time.time(), 0))
        touches = [{"x": x, "y": y} for x, y in points]
        event = {"type": kind, "touchPoints": touches, "timestamp": self._time}
        self._session.send("Input.dispatchTouchEvent", event)

    def _settle(self):
        """Two frames later, a touch has had its click, and the page has scrolled."""
        self._page.evaluate(_TWO_FRAMES)
