"""What a terminal shows while a command works."""

from app.cli import terminal


def test_the_time_left_follows_the_recent_pace(monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    steps = [(0.0, 0), (0.5, 1), (0.55, 11), (0.6, 21), (0.65, 31), (0.7, 41), (0.1, 42)]
    lines = []
    for share, second in steps:
        monkeypatch.setattr(terminal.time, "monotonic", lambda second=second: second)
        terminal.show_progress(share)
        lines.append(capsys.readouterr().err)
    terminal.show_progress(None)
    assert lines[-2].endswith("70%, about 0:01:00 left")
    assert lines[-1].endswith("10%")  # other work has begun
