import os

# The key of Superset's own compose files, so that a dump made with them can be decrypted.
SECRET_KEY = "TEST_NON_DEV_SECRET"
SQLALCHEMY_DATABASE_URI = "postgresql://superset:superset@127.0.0.2:5432/superset"
DATA_DIR = os.environ["SUPERSET_HOME"]
WTF_CSRF_ENABLED = False
TALISMAN_ENABLED = False
CONTENT_SECURITY_POLICY_WARNING = False
FEATURE_FLAGS = {"ALERT_REPORTS": True}
COMPRESS_REGISTER = False
