"""Starts pgAdmin, as its own command does."""

from pgadmin4.pgAdmin4 import main, socketio

# It would give each key of the PSQL Tool a thread, and quick typing would arrive out of order.
socketio.server.async_handlers = False
main()
