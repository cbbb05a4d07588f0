"""Start `redteam`, or one of its workers, from a process that has done the imports, which are most of its cost.

The command is still a process of its own, with its own folder, environment, streams, signals and exit. A small client
stands in for it, so that a test holds an ordinary Popen. As a script, this file is the client or the server.
"""

import marshal
import os
import signal
import socket
import sys

PRELOADED = (
    "redteam.cli",
    "redteam.engine.commands",
    "redteam.engine.tracing",
    "redteam.app.service",
    "redteam.reports.terminal",
    "jinja2",
    "openai",
    "openai.resources.chat",
    "httpcore",
    "jsonschema",
    "requests",
)
WORKER = "--worker"
CLIENT = (sys.executable, "-I", "-S", __file__)


def client(address, arguments):
    server = socket.socket(socket.AF_UNIX)
    server.connect(address)
    socket.send_fds(server, [b"."], [0, 1, 2])
    server.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ))))  # noqa: PTH109
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: server.send(bytes([number])))
    code = marshal.load(server.makefile("rb"))
    if code < 0:
        signal.raise_signal(signal.SIGKILL)
    os._exit(code)


def warm_up():
    """Also fill the caches that depend on nothing but the package's own files."""
    import gc
    from pathlib import Path

    for module in PRELOADED:
        __import__(module)
    from redteam.messages.catalogue import messages
    from redteam.reports.page import template
    from redteam.scoring import rubrics
    from redteam.scoring.rules import words
    from redteam.store import records

    page = template("page.html")
    for name in page.environment.list_templates(["html"]):
        page.environment.get_template(name)
    messages()
    rubrics.texts()
    for kind in records.KINDS:
        records._adapter(kind)
    for table in Path(words.__file__).parent.glob("*.yaml"):
        words.table(table.stem)
    gc.freeze()  # or the first collection copies every page of the parent


def serve(listener):
    """Returns only in a new process, with the connection that it is to serve. Ends with its standard input."""
    from select import select

    warm_up()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while listener in select([listener, sys.stdin], [], [])[0]:
        connection, _ = listener.accept()
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            return connection
        connection.close()
    os._exit(0)


def run_command(connection, address):
    _, streams, _, _ = socket.recv_fds(connection, 1, 3)
    with connection.makefile("rb") as request:
        arguments, folder, environment = marshal.load(request)
    if pid := os.fork():
        watch(pid, connection)
    connection.close()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    worker = sys.modules["redteam.app.worker"]
    worker.COMMAND = (*CLIENT, address, WORKER)
    if arguments == [WORKER]:
        os.setsid()
        sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
        worker.serve()
    sys.modules["redteam.cli"].main()


def watch(pid, connection):
    """Pass the client's signals on, its death as SIGKILL, and give it the exit code."""
    from contextlib import suppress
    from threading import Thread

    def pass_signals_on():
        with suppress(ProcessLookupError):  # it has ended by itself
            while number := connection.recv(1):
                os.kill(pid, number[0])
            os.kill(pid, signal.SIGKILL)

    Thread(target=pass_signals_on).start()
    try:
        connection.sendall(marshal.dumps(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])))
    finally:
        os._exit(0)


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        listening = socket.socket(fileno=int(sys.argv[2]))
        name = listening.getsockname()
        run_command(serve(listening), name)
    client(sys.argv[1], sys.argv[2:])
