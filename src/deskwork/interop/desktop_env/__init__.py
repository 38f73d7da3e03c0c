"""Spider2-V's and OSWorld's interface to a desktop, and the files that their runner leaves."""

from deskwork.interop.desktop_env.env import DesktopEnv as DesktopEnv
