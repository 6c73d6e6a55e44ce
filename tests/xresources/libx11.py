"""The answers of the real libX11 and libXt, through ctypes. As a program: NAME QUERY... -- XT_OPTION..."""

import ctypes
import json
import sys
from ctypes import POINTER, byref, c_char_p, c_int, c_uint, c_ulong, c_ushort, c_void_p
from functools import cache


class _Value(ctypes.Structure):
    _fields_ = (("size", c_uint), ("address", c_void_p))


class _Colour(ctypes.Structure):
    _fields_ = (("pixel", c_ulong), ("channels", c_ushort * 3), ("flags", c_ushort))


@cache
def _x11():
    library = ctypes.CDLL("libX11.so.6")
    library.XrmInitialize()
    library.XrmGetStringDatabase.restype = library.XOpenDisplay.restype = c_void_p
    library.XDefaultColormap.restype = c_ulong
    return library


def _lookup(database, name, class_name):
    kind, value = c_char_p(), _Value()
    if not _x11().XrmGetResource(c_void_p(database), name.encode(), class_name.encode(), byref(kind), byref(value)):
        return None
    return ctypes.string_at(value.address).decode("latin-1")


def answer(text, name, class_name):
    database = _x11().XrmGetStringDatabase(text.encode("latin-1"))
    try:
        return _lookup(database, name, class_name)
    finally:
        _x11().XrmDestroyDatabase(c_void_p(database))


def parsed_colours(display_name, texts):
    """XParseColor's `#rrggbb` or None for each."""
    display = c_void_p(_x11().XOpenDisplay(display_name.encode()))
    colour_map, colour, answers = c_ulong(_x11().XDefaultColormap(display, 0)), _Colour(), {}
    for text in texts:
        known = _x11().XParseColor(display, colour_map, text.encode(), byref(colour))
        answers[text] = "#" + bytes(channel >> 8 for channel in colour.channels).hex() if known else None
    _x11().XCloseDisplay(display)
    return answers


def _toolkit_answers(name, queries, options):
    toolkit = ctypes.CDLL("libXt.so.6")
    toolkit.XtCreateApplicationContext.restype = toolkit.XtOpenDisplay.restype = toolkit.XtDatabase.restype = c_void_p
    toolkit.XtOpenDisplay.argtypes = (c_void_p, *[c_char_p] * 3, c_void_p, c_uint, POINTER(c_int), c_void_p)
    toolkit.XtToolkitInitialize()
    words = [word.encode() for word in ("mmon", *options)]
    count, vector = c_int(len(words)), (c_char_p * (len(words) + 1))(*words)
    display = toolkit.XtOpenDisplay(toolkit.XtCreateApplicationContext(), None, None, b"Mmon", None, 0, count, vector)
    database = toolkit.XtDatabase(c_void_p(display))
    return {query: _lookup(database, f"{name}.net.{query}", "Mmon.Net.Any") for query in queries}


if __name__ == "__main__":
    split = sys.argv.index("--")
    print(json.dumps(_toolkit_answers(sys.argv[1], sys.argv[2:split], sys.argv[split + 1 :])))
