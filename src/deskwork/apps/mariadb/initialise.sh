mkdir -p ~/.local/share/mariadb
mariadb-install-db --defaults-file="$HOME/.my.cnf" --datadir="$HOME/.local/share/mariadb" \
  --auth-root-authentication-method=normal --skip-name-resolve --skip-test-db
