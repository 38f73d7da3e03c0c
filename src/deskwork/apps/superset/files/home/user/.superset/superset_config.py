"""Superset for one person, on a machine with no network."""

import logging

from flask_appbuilder.models.sqla.filters import FilterContains, FilterIn
from flask_appbuilder.security.sqla.apis import PermissionViewMenuApi
from superset.security import SupersetSecurityManager


class SearchablePermissions(PermissionViewMenuApi):
    """Superset 6.1's role dialogs look permissions up in ways that its own API refuses."""

    def _init_properties(self):
        super()._init_properties()
        ways = {"id": FilterIn, "permission.name": FilterContains, "view_menu.name": FilterContains}
        for column, way in ways.items():
            self._filters.search_columns.append(column)
            self._filters.get_search_filters()[column] = [way(column, self.datamodel)]


class SignedIn(SupersetSecurityManager):
    """Takes the user from a header, as behind a sign-on proxy. Without it, that is the admin."""

    permission_view_menu_api = SearchablePermissions

    def request_loader(self, request):
        if request.path.startswith("/static/"):
            return None
        return self.find_user(username=request.headers.get("X-Remote-User", "admin"))


CUSTOM_SECURITY_MANAGER = SignedIn
SECRET_KEY = "this-superset-holds-only-made-up-data"
SQLALCHEMY_DATABASE_URI = (
    "sqlite:////home/user/.superset/superset.db?check_same_thread=false&timeout=30"
)
WTF_CSRF_ENABLED = False
# Lets a SQLite file be connected as a database.
PREVENT_UNSAFE_DB_CONNECTIONS = False
UPLOAD_FOLDER = "/home/user/.superset/uploads/"

# Nothing but this policy keeps the pages from loading a telemetry pixel.
TALISMAN_CONFIG = {
    "content_security_policy": {
        "default-src": ["'self'", "'unsafe-inline'", "'unsafe-eval'", "blob:", "data:"],
        # Or the browser would offer to install the page.
        "manifest-src": "'none'",
    },
    "force_https": False,
    "session_cookie_secure": False,
}

# Compressing megabytes of scripts for the loopback only costs time.
COMPRESS_REGISTER = False
FAB_API_SWAGGER_UI = False
LOG_LEVEL = logging.WARNING
