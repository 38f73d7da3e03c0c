import gc

wsgi_app = "superset.app:create_app()"
threads = 6
timeout = 0
# The port then opens only when Superset can answer.
preload_app = True

# Loading makes a great many objects that stay, and the collector would walk them again and again.
gc.disable()


def when_ready(server):
    gc.freeze()
    gc.enable()
