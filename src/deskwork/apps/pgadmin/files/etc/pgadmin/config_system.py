SERVER_MODE = False
DATA_DIR = "/home/user/.pgadmin"
DEFAULT_BINARY_PATHS = {"pg": "/opt/postgres/bin", "ppas": ""}

MASTER_PASSWORD_REQUIRED = False
USE_OS_SECRET_STORAGE = False

UPGRADE_CHECK_ENABLED = False
CHECK_SUPPORTED_BROWSER = False
SHOW_GRAVATAR_IMAGE = False
LLM_ENABLED = False
AUTO_DISCOVER_SERVERS = False

# Compressing megabytes of scripts for a browser on the same machine only costs time.
COMPRESS_MIN_SIZE = 1 << 30
