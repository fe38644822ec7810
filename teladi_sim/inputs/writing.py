"""Writing files whole or not at all, and never over an input."""

import os
import secrets
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.files import file_errors, is_bundled, label, was_read

Content: TypeAlias = bytes | Iterable[bytes]


def require_writable(path: Path, *, overwrite: bool, editing: bool = False) -> None:
    """Refuse a destination before the work for it is done. Only `editing` may change an input."""
    with file_errors(label(path)), at(label(path)):
        if path.is_symlink():
            with suppress(FileNotFoundError):
                path.stat()  # a link that leads back to itself fails here
        if path.exists():
            _require_replaceable(path, overwrite=overwrite, editing=editing)
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"{label(folder)} is not a folder that can be written to")


def _require_replaceable(path: Path, *, overwrite: bool, editing: bool) -> None:
    if not path.is_file():
        raise InputError("this is a folder or a device, not a file")
    if is_bundled(path):
        raise InputError("this file is part of teladi-sim. Choose another name")
    if was_read(path) and not editing:
        raise InputError("this file is an input, which is never replaced. Choose another name")
    if not overwrite:
        raise InputError("the file exists. Choose another name, or overwrite")
    if not os.access(path, os.W_OK):
        raise InputError("the file is read-only")


def write_whole(
    path: Path, content: Content, *, overwrite: bool = True, editing: bool = False
) -> None:
    """Write atomically: whatever happens, `path` holds its old content or all of the new."""
    write_together({path: content}, overwrite=overwrite, editing=editing)


def write_together(
    files: Mapping[Path, Content],
    *,
    remove: Iterable[Path] = (),
    overwrite: bool = True,
    editing: bool = False,
) -> None:
    """Write all of these files and delete those under `remove`, or else leave all as they were."""
    unwanted = [path for path in remove if path.exists() and path not in files]
    for path in files:
        require_writable(path, overwrite=overwrite, editing=editing)
    for path in unwanted:
        require_writable(path, overwrite=True)
    with _tidy_if_terminated(), ExitStack() as undo:
        drafts = {path: _draft(path, content, undo) for path, content in files.items()}
        copies = []
        for path in (*files, *unwanted):
            target = path.resolve() if path in drafts else path
            with file_errors(label(path)):
                if len(files) + len(unwanted) > 1:  # one file alone is replaced in a single step
                    copies.append(_undoable(target, drafts.get(path), undo))
                if path in drafts:
                    drafts[path].replace(target)
                else:
                    target.unlink()
        undo.pop_all()
        for copy in copies:
            copy.unlink(missing_ok=True)


def _temporary(beside: Path, undo: ExitStack) -> Path:
    path = beside.with_name(f".{secrets.token_hex(8)}.part")
    undo.callback(path.unlink, missing_ok=True)
    return path


def _draft(path: Path, content: Content, undo: ExitStack) -> Path:
    """The new content, in a hidden file beside the one that it is for."""
    with file_errors(label(path)):
        target = path.resolve()
        for folder in reversed(target.parents):
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                undo.callback(_remove_if_empty, folder)
        draft = _temporary(target, undo)
        with draft.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        if target.exists():
            shutil.copymode(target, draft)
    return draft


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _undoable(target: Path, draft: Path | None, undo: ExitStack) -> Path:
    """Keep a copy of `target`, to put back if it has been replaced or deleted when a step fails."""
    copy = _temporary(target, undo)
    if existed := target.exists():
        shutil.copy2(target, copy, follow_symlinks=False)

    def restore() -> None:
        if (draft or target).exists():
            return  # its own step never happened
        with file_errors(label(target)):
            if existed:
                copy.replace(target)
            else:
                target.unlink()

    undo.callback(restore)
    return copy


@contextmanager
def _tidy_if_terminated() -> Iterator[None]:
    """Have a signal to stop unwind the stack, as Ctrl-C does. By default it skips all clean-up."""

    def stop(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    with ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for number in signal.Signals:
                stops = number.name in ("SIGTERM", "SIGHUP")
                if stops and signal.getsignal(number) is signal.SIG_DFL:
                    handlers.callback(signal.signal, number, signal.signal(number, stop))
        yield
