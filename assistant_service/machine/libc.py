"""Two questions for the C library that Python does not put."""

import ctypes
from ipaddress import ip_address

# Where the address lies in a sockaddr_in and a sockaddr_in6, by family.
_ADDRESS = {2: (4, 4), 10: (8, 16)}


class _Interface(ctypes.Structure):
    """The head of a struct ifaddrs."""

    _fields_ = (
        ("next", ctypes.c_void_p),
        ("name", ctypes.c_char_p),
        ("flags", ctypes.c_uint),
        ("address", ctypes.c_void_p),
    )


def clock_error() -> int | None:
    """The kernel's bound on its clock's error, in microseconds. With no mode, adjtimex(2) only reads."""
    timex = (ctypes.c_long * 64)()  # modes, offset, freq, maxerror and the rest
    return None if ctypes.CDLL(None).adjtimex(timex) < 0 else int(timex[3])


def addresses() -> dict[str, list[str]]:
    """By interface, from getifaddrs(3). psutil has this too, but importing it is a twentieth of a checkup."""
    libc, first = ctypes.CDLL(None, use_errno=True), ctypes.c_void_p()
    if libc.getifaddrs(ctypes.byref(first)):
        raise OSError(ctypes.get_errno(), "getifaddrs")
    found: dict[str, list[str]] = {}
    at = first.value
    while at:
        each = _Interface.from_address(at)
        if each.address and (place := _ADDRESS.get(ctypes.c_ushort.from_address(each.address).value)):
            packed = ctypes.string_at(each.address + place[0], place[1])
            found.setdefault(each.name.decode(errors="replace"), []).append(str(ip_address(packed)))
        at = each.next
    libc.freeifaddrs(first)
    return found
