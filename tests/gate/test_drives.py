import ntpath
from types import SimpleNamespace

from leakcheck import files


def test_a_path_on_another_windows_drive_stays_whole(monkeypatch):
    monkeypatch.setattr(files, "os", SimpleNamespace(path=ntpath))
    assert files.relative_path(r"D:\study\a.py", r"C:\work") == r"D:\study\a.py"
    assert files.relative_path(r"C:\work\a.py", r"C:\work") == "a.py"
