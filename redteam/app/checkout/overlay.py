"""On Linux, let the kernel keep a process's writes from the working tree, those of native code and children too.

The process gets mounts of its own, and in them an overlay file system over the tree. No other process sees it.
"""

import ctypes
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
MS_REC, MS_SLAVE = 0x4000, 0x80000

covered = False  # in this process


def cover(top: Path, scratch: Path) -> None:
    """Call this before the process has a second thread. It does nothing where the system does not allow it."""
    global covered
    with suppress(OSError):
        if sys.platform != "linux" or scratch.is_relative_to(top) or _has_mounts_or_sockets(top):
            return
        for namespaces in (CLONE_NEWNS, CLONE_NEWNS | CLONE_NEWUSER):
            if _would_work(top, scratch, namespaces):
                _mount(top, scratch, namespaces)
                covered = True
                return


def _has_mounts_or_sockets(top: Path) -> bool:
    """An overlay would hide them."""
    name = os.fsencode(top)
    tables = b"".join(Path(table).read_bytes() for table in ("/proc/self/mountinfo", "/proc/net/unix"))
    return b" " + name + b"/" in tables.replace(rb"\040", b" ")


def _would_work(top: Path, scratch: Path, namespaces: int) -> bool:
    """Tried in a child, since a process that gets only halfway is left without its user."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    status = 1
    try:
        _mount(top, scratch, namespaces)
        status = 0
    finally:
        os._exit(status)


def _mount(top: Path, scratch: Path, namespaces: int) -> None:
    libc, user, group = ctypes.CDLL(None, use_errno=True), os.geteuid(), os.getegid()
    upper, work = (tempfile.mkdtemp(dir=scratch) for _ in range(2))
    options = f"lowerdir={top},upperdir={upper},workdir={work}"
    _require(libc.unshare(namespaces))
    if namespaces & CLONE_NEWUSER:
        options += ",userxattr"
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            Path("/proc/self", name).write_text(text)
    _require(libc.mount(None, b"/", None, ctypes.c_ulong(MS_REC | MS_SLAVE), None))
    _require(libc.mount(b"overlay", os.fsencode(top), b"overlay", ctypes.c_ulong(0), os.fsencode(options)))


def _require(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
