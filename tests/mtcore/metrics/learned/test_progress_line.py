import io

from mtcore.management import progress_line


def test_a_log_gets_the_device_and_a_line_now_and_then(monkeypatch):
    now = 0
    monkeypatch.setattr(progress_line.time, "monotonic", lambda: now)
    line = progress_line.ProgressLine(log := io.StringIO())
    line.use("CPU")
    for now in range(0, 70, 10):
        line.show(now / 100)
    line.close()
    assert log.getvalue() == "Device: CPU\nScoring: 30%\nScoring: 60%\n"
