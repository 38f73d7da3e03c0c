# With no password file pgAdmin asks for a password, even of a server that wants none.
(umask 077; echo 'localhost:5432:*:*:unused' > .pgpass)

# Importing it makes its database and lists its preferences there.
python -c 'import pgadmin4.pgAdmin4'
pgadmin4-cli load-servers /etc/pgadmin/servers.json
python /etc/pgadmin/first_state.py
