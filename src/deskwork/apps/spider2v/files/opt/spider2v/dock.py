"""The dock at the left edge. It is made of GTK buttons, so that it is in the list of elements."""

import os

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GdkPixbuf, Gio, Gtk  # noqa: E402

WIDTH, ICON = 72, 44
EDITOR_ICON = "/opt/vscode/share/code-server/src/browser/media/pwa-icon-192.png"
PROGRAMS = {
    "browser": ("Chromium Web Browser", "Browser", "chromium"),
    "terminal": ("Terminal", "Terminal", "lxterminal"),
    "editor": ("Visual Studio Code", "VS Code", EDITOR_ICON),
    "calc": ("LibreOffice Calc", "Calc", "libreoffice-calc"),
}
if "NO_TERMINAL" in os.environ:
    del PROGRAMS["terminal"]


def picture(icon: str) -> Gtk.Image:
    if icon.startswith("/"):
        return Gtk.Image.new_from_pixbuf(GdkPixbuf.Pixbuf.new_from_file_at_size(icon, ICON, ICON))
    known = Gtk.IconTheme.get_default().has_icon(icon)
    return Gtk.Image(icon_name=icon if known else "web-browser", pixel_size=ICON)


def open_program(_: Gtk.Button, kind: str) -> None:
    # While something moves on the screen, the harness takes the click to be still at work.
    spinner.start()
    opening = Gio.Subprocess.new(["standin", "from-dock", kind], Gio.SubprocessFlags.NONE)
    opening.wait_async(None, lambda *_: spinner.stop())


Gtk.Settings.get_default().props.gtk_enable_animations = True
spinner = Gtk.Spinner(height_request=24)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4)
for kind, (name, caption, icon) in PROGRAMS.items():
    face = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    face.add(picture(icon))
    face.add(Gtk.Label(label=f"<small>{caption}</small>", use_markup=True))
    button = Gtk.Button(child=face, relief=Gtk.ReliefStyle.NONE)
    button.get_accessible().set_name(name)
    button.connect("clicked", open_program, kind)
    column.add(button)

column.add(spinner)

window = Gtk.Window(title="Dock", type_hint=Gdk.WindowTypeHint.DOCK, accept_focus=False)
window.set_default_size(WIDTH, Gdk.Display.get_default().get_monitor(0).get_geometry().height)
window.move(0, 0)
window.add(column)
window.show_all()
Gtk.main()
