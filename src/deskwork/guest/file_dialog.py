"""Show GTK's file dialog as standard input describes it, and print the chosen files' URIs."""

import ctypes
import json
import os
import sys
from ctypes import c_char_p, c_void_p
from typing import Any

OPEN, SAVE, SELECT_FOLDER = 0, 1, 2
ACCEPT, CANCEL = -3, -6


def main(asked: dict[str, Any]) -> None:
    gtk = ctypes.CDLL("libgtk-3.so.0")

    def pointer(function: str, *arguments: object) -> c_void_p:
        called = getattr(gtk, function)
        called.restype = c_void_p
        return c_void_p(called(*arguments))

    gtk.gtk_init(None, None)
    kind = SAVE if asked["saving"] else SELECT_FOLDER if asked["folders"] else OPEN
    buttons = b"Cancel", CANCEL, b"Save" if asked["saving"] else b"Open", ACCEPT, None
    dialog = pointer("gtk_file_chooser_dialog_new", asked["title"].encode(), None, kind, *buttons)
    gtk.gtk_dialog_set_default_response(dialog, ACCEPT)
    gtk.gtk_file_chooser_set_current_folder(dialog, os.environb[b"HOME"])
    gtk.gtk_file_chooser_set_select_multiple(dialog, asked["multiple"])
    if asked["saving"]:
        gtk.gtk_file_chooser_set_current_name(dialog, asked["name"].encode())
    if asked["parent"]:
        gtk.gtk_widget_realize(dialog)
        display = pointer("gdk_display_get_default")
        parent = pointer("gdk_x11_window_foreign_new_for_display", display, asked["parent"])
        gtk.gdk_window_set_transient_for(pointer("gtk_widget_get_window", dialog), parent)
    if gtk.gtk_dialog_run(dialog) == ACCEPT:
        uris = pointer("gtk_file_chooser_get_uris", dialog)
        for index in range(gtk.g_slist_length(uris)):
            uri = ctypes.cast(pointer("g_slist_nth_data", uris, index), c_char_p).value
            print((uri or b"").decode())


if __name__ == "__main__":
    main(json.load(sys.stdin))
