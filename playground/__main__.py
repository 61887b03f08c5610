"""`python3 run.py playground`: build the site, and serve it on loopback."""

from __future__ import annotations

import argparse
import sys
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from playground.build import build, install_tools, npm
from playground.packages import BuildError


def main() -> int:
    parser = argparse.ArgumentParser("run.py playground", description="Build the playground, and serve it on loopback.")
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--build", type=Path, metavar="DIR", help="only write the static site, into this folder")
    only.add_argument("--lint", action="store_true", help="only run the linter and the type check on the page's code")
    # The browser keeps work by the page's address, so the port has to be the same each time.
    only.add_argument("--port", type=int, default=8642, help="serve on this port (default 8642; 0 for any free one)")
    args = parser.parse_args()
    try:
        if args.lint:
            install_tools()
            npm("run", "lint")
        elif args.build:
            build(args.build)
            print(f"Wrote the site to {args.build}. Put that folder on any web host.")
        else:
            with suppress(KeyboardInterrupt):
                _serve(args.port)
    except (BuildError, OSError) as error:
        print(f"playground: error: {error}", file=sys.stderr)
        return 2
    return 0


def _serve(port: int) -> None:
    with TemporaryDirectory() as site:
        try:
            server = ThreadingHTTPServer(("127.0.0.1", port), partial(SimpleHTTPRequestHandler, directory=site))
        except (OSError, OverflowError) as error:
            raise BuildError(f"cannot serve on port {port} ({error}); choose another with --port") from None
        with server:
            print("Building the playground ...", file=sys.stderr)
            build(Path(site))
            print(f"The playground is at http://127.0.0.1:{server.server_port}/ (Ctrl-C stops it)", flush=True)
            server.serve_forever()


if __name__ == "__main__":
    sys.exit(main())
