"""Runs in the sandbox: fakesnow's server, with one route changed and one added."""

import json
import sys
import threading

import uvicorn
from fakesnow.server import query_request, routes, shared_fs
from snowflake.connector import DictCursor
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

MAX_ROWS = 10_000
# A view can be made to run for ever.
QUERY_SECONDS = 20


async def query(request):
    """fakesnow meets SQL that it lacks with status 500, which the connector retries for ever."""
    response = await query_request(request)
    if response.status_code != 500:
        return response
    message = "The emulator cannot run this statement. Check its syntax, or try another way."
    error = {"errorCode": "000002", "sqlState": "0A000"}
    return JSONResponse({"success": False, "code": "000002", "message": message, "data": error})


async def batch(request):
    """Run statements in a session of their own, up to the first error, and send rows as JSON.

    It saves loading the connector for each look, and the connector's replies are in Arrow.
    """
    connection = shared_fs.connect("RETAIL", "PUBLIC")
    alarm = threading.Timer(QUERY_SECONDS, connection._duck_conn.interrupt)
    alarm.start()
    reply = {"results": [], "error": None}
    try:
        for statement in await request.json():
            cursor = connection.cursor(DictCursor).execute(statement)
            reply["results"].append(cursor.fetchmany(MAX_ROWS))
    except Exception as error:
        reply["error"] = f"{type(error).__name__}: {error}"
    finally:
        alarm.cancel()
        connection.close()  # This rolls back a transaction that is open.
    return Response(json.dumps(reply, default=str))


own = [
    Route("/queries/v1/query-request", query, methods=["POST"]),
    Route("/batch", batch, methods=["POST"]),
]
uvicorn.run(Starlette(routes=[*own, *routes]), port=int(sys.argv[1]), log_level="warning")
