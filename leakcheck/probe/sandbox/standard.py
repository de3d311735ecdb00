"""Sends `open`, the functions of `os` and the import system through the overlay."""

from __future__ import annotations

import builtins
import io
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial, update_wrapper
from os import fstat, readlink
from stat import S_ISDIR, S_ISLNK, S_ISREG
from types import FunctionType, SimpleNamespace
from typing import Any

from . import disk
from .overlay import Overlay

Function = Callable[..., Any]

_READERS = ("stat", "lstat", "access", "readlink", "statvfs", "pathconf", "getxattr", "listxattr", "chdir")
_CHANGERS = (
    "chmod",
    "lchmod",
    "chown",
    "lchown",
    "chflags",
    "lchflags",
    "utime",
    "truncate",
    "setxattr",
    "removexattr",
)
_NEVER_FOLLOW = ("lstat", "readlink", "lchmod", "lchown", "lchflags")
# Modules that keep their own reference to a patched function, if they were imported first.
_HOLDERS = (
    "bz2", "glob", "pathlib", "tarfile", "tempfile", "tokenize",
    "joblib.backports", "joblib._store_backends", "sklearn.datasets",
)  # fmt: skip


class _Builtin:
    """Stands in for a built-in function: it pickles by name, and does not become a method in a class body."""

    def __init__(self, module: str, original: Function, handler: Function) -> None:
        update_wrapper(self, original)
        self.__module__ = module
        self._name = original.__name__
        self._call = partial(handler, original)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)

    def __reduce__(self) -> str:
        return self._name


class _Entry:
    """An `os.DirEntry` of a folder that the script has changed."""

    __class__ = os.DirEntry  # type: ignore[assignment]  # satisfies `isinstance`

    def __init__(self, name: Any, path: Any, location: str) -> None:
        self.name, self.path, self._location = name, path, location

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self._location, follow_symlinks=follow_symlinks)

    def _mode(self, follow: bool) -> int:
        try:
            return self.stat(follow_symlinks=follow).st_mode
        except FileNotFoundError:
            return 0

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return S_ISDIR(self._mode(follow_symlinks))

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return S_ISREG(self._mode(follow_symlinks))

    def is_symlink(self) -> bool:
        return S_ISLNK(self._mode(False))

    def is_junction(self) -> bool:
        return False

    def inode(self) -> int:
        return self.stat(follow_symlinks=False).st_ino


class _Scan:
    def __init__(self, entries: list[_Entry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Iterator[_Entry]:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> _Scan:
        return self

    def close(self, *error: object) -> None:
        self._entries = iter(())

    __exit__ = close


def _naming(path: Any, action: Callable[[], Any]) -> Any:
    """Run `action`, with its errors naming the path that the script gave."""
    try:
        return action()
    except OSError as error:
        if error.filename is not None:
            error.filename = path if isinstance(path, int) else os.fspath(path)
        raise


class _Handlers:
    """Each takes the original function, then the arguments of the call."""

    def __init__(self, overlay: Overlay) -> None:
        self.overlay = overlay

    def text(self, path: Any, dir_fd: int | None = None) -> str:
        if isinstance(path, int):
            if sys.platform == "darwin":
                import fcntl

                return self.overlay.apparent(os.fsdecode(fcntl.fcntl(path, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0")))
            return self.overlay.apparent(readlink(f"/proc/self/fd/{path}"))
        return os.fsdecode(path) if dir_fd is None else os.path.join(self.text(dir_fd), os.fsdecode(path))

    def _call_at(self, locate: Function, original: Function, path: Any, *args: Any, **kwargs: Any) -> Any:
        follow = kwargs.get("follow_symlinks", original.__name__ not in _NEVER_FOLLOW)
        text = self.text(path, kwargs.pop("dir_fd", None))
        return _naming(path, lambda: original(locate(self.overlay.find(text, follow)), *args, **kwargs))

    def read(self, original: Function, path: Any = ".", *args: Any, **kwargs: Any) -> Any:
        if isinstance(path, int) or self.overlay.is_untouched():
            return original(path, *args, **kwargs)
        result = self._call_at(self.overlay.actual, original, path, *args, **kwargs)
        return os.fsencode(result) if isinstance(path, bytes) and isinstance(result, str) else result

    def change(self, original: Function, path: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(path, int) and (
            os.name == "nt" or not fstat(path).st_nlink or not os.path.isabs(self.text(path))
        ):
            return original(path, *args, **kwargs)  # it has no name, so it is none of the author's files
        return self._call_at(self.overlay.writable, disk.past_the_filter(original), path, *args, **kwargs)

    def create(self, original: Function, path: Any, *args: Any, dir_fd: int | None = None, **kwargs: Any) -> Any:
        return _naming(path, lambda: original(self._new(path, dir_fd), *args, **kwargs))

    def _new(self, path: Any, dir_fd: int | None) -> str:
        return self.overlay.creatable(self.overlay.find(self.text(path, dir_fd), follow=False))

    def symlink(
        self, original: Function, src: Any, dst: Any, target_is_directory: bool = False, *, dir_fd: int | None = None
    ) -> None:
        _naming(src, lambda: original(src, self._new(dst, dir_fd), target_is_directory))

    def link(self, original: Function, src: Any, dst: Any, **kwargs: Any) -> None:
        target = self._new(dst, kwargs.pop("dst_dir_fd", None))
        self.change(original, self.text(src, kwargs.pop("src_dir_fd", None)), target, **kwargs)

    def remove(self, original: Function, path: Any, *, dir_fd: int | None = None) -> None:
        text, folder = self.text(path, dir_fd), original.__name__ == "rmdir"
        _naming(path, lambda: self.overlay.remove(self.overlay.find(text, follow=False), folder))

    def rename(
        self, original: Function, src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None
    ) -> None:
        paths = self.text(src, src_dir_fd), self.text(dst, dst_dir_fd)
        _naming(src, lambda: self.overlay.rename(*(self.overlay.find(path, follow=False) for path in paths)))

    def getcwd(self, original: Function) -> Any:
        return os.fsencode(self.overlay.cwd()) if original.__name__ == "getcwdb" else self.overlay.cwd()

    def listdir(self, original: Function, path: Any = None) -> Any:
        if self.overlay.is_untouched():
            return original(path)
        path = "." if path is None else path
        names = _naming(path, lambda: self.overlay.names(self.overlay.find(self.text(path))))
        return [os.fsencode(name) for name in names] if isinstance(path, bytes) else names

    def scandir(self, original: Function, path: Any = None) -> Any:
        if self.overlay.is_untouched():
            return original(path)
        path = "." if path is None else path
        node = _naming(path, lambda: self.overlay.find(self.text(path)))
        if not node.upper and node.lower and node.path == self.text(path):
            return original(path)
        return _Scan(
            [
                _Entry(
                    name,
                    name if isinstance(path, int) else os.path.join(path, name),
                    os.path.join(self.text(path) if self.overlay.path_map else node.path, os.fsdecode(name)),
                )
                for name in self.listdir(original, path)
            ]
        )

    def os_open(
        self, original: Function, path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None
    ) -> Any:
        return _naming(path, lambda: original(self.overlay.openable(self.text(path, dir_fd), flags), flags, mode))

    def open(self, original: Function, file: Any, *args: Any, **kwargs: Any) -> Any:
        # An opener leaves the file's `name` as the script gave it. The script's own opener ends in `os.open` too.
        if isinstance(file, int) and file == 0:
            self.overlay.before_standard_input(True)
        if len(args) < 7 and kwargs.get("opener") is None:
            kwargs["opener"] = _opener
        return original(file, *args, **kwargs)


def _opener(path: Any, flags: int) -> int:
    return os.open(path, flags, 0o666)


_RealFileIO = io.FileIO


class _FileIOType(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _RealFileIO) if cls is FileIO else super().__instancecheck__(instance)


class FileIO(_RealFileIO, metaclass=_FileIOType):  # type: ignore[metaclass]
    def __init__(self, file: Any, mode: str = "r", closefd: bool = True, opener: Any = None) -> None:
        super().__init__(file, mode, closefd, opener or _opener)


def patch(overlay: Overlay) -> None:
    handlers = _Handlers(overlay)
    table: dict[str, Function] = {
        **dict.fromkeys(_READERS, handlers.read),
        **dict.fromkeys(_CHANGERS, handlers.change),
        **dict.fromkeys(("mkdir", "mkfifo", "mknod"), handlers.create),
        **dict.fromkeys(("remove", "unlink", "rmdir"), handlers.remove),
        **dict.fromkeys(("rename", "replace"), handlers.rename),
        **dict.fromkeys(("getcwd", "getcwdb"), handlers.getcwd),
        "fchmod": lambda original, fd, mode: os.chmod(fd, mode),
        "fchown": lambda original, fd, uid, gid: os.chown(fd, uid, gid),
        "symlink": handlers.symlink,
        "link": handlers.link,
        "listdir": handlers.listdir,
        "scandir": handlers.scandir,
        "open": handlers.os_open,
    }
    stand_ins = {}
    for name in table.keys() & vars(os).keys():
        original = getattr(os, name)
        stand_ins[id(original)] = vars(os)[name] = stand_in = _Builtin("os", original, table[name])
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if original in able:
                able.add(stand_in)
    stand_in = stand_ins[id(io.open)] = _Builtin("io", io.open, handlers.open)
    for module in (builtins, io, sys.modules["_io"]):  # imports and C extensions call `_io.open`
        vars(module)["open"] = stand_in
    vars(io)["FileIO"] = FileIO
    for name in [name for name, module in sys.modules.items() if name.startswith(_HOLDERS) and module]:
        _rebind(sys.modules[name], name, stand_ins)
    _patch_imports(overlay)
    if os.name == "nt":  # from Python 3.12 these bypass `os.stat` there
        for name in ("exists", "isfile", "isdir"):
            setattr(os.path, name, getattr(sys.modules["genericpath"], name))


def _rebind(owner: Any, module: str, stand_ins: dict[int, _Builtin]) -> None:
    """Replace the original functions among the globals, class attributes and default arguments of a module."""
    for name, value in list(vars(owner).items()):
        if type(value) is staticmethod:
            value = value.__func__
        if id(value) in stand_ins:
            setattr(owner, name, stand_ins[id(value)])
        elif type(value) is FunctionType and value.__defaults__:
            value.__defaults__ = tuple(stand_ins.get(id(default), default) for default in value.__defaults__)
        elif isinstance(value, type) and value.__module__ == module and not isinstance(owner, type):
            _rebind(value, module, stand_ins)


def _patch_imports(overlay: Overlay) -> None:
    machinery = vars(sys.modules["_frozen_importlib_external"])
    system = machinery["_os"]

    def stat(path: str) -> Any:
        if overlay.is_untouched() or overlay.is_untouched_library(path):
            return system.stat(path)
        # A finder lists a folder again when its time changes, and only the upper one's does.
        node = overlay.find(path)
        return system.stat(overlay.upper(node.path) if node.upper else overlay.actual(node))

    machinery["_os"] = SimpleNamespace(**{**vars(system), "stat": stat, "listdir": os.listdir, "getcwd": os.getcwd})
