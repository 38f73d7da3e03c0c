mkdir -p ~/.local/share/mysql/files
mysqld --initialize-insecure
