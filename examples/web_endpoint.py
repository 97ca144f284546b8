"""A web endpoint that responds to a spec with a layout, or with the SDK's error as JSON.

    python examples/web_endpoint.py
    curl --data-binary @examples/spec.json http://127.0.0.1:8000

`app` is a WSGI application, which any production server can run.
"""

import json
from http import HTTPStatus
from pathlib import Path
from wsgiref.simple_server import make_server

import sdk

# Requests can refer only to files under this directory, so it must hold nothing private.
# Responses contain the absolute paths of those files.
ASSET_DIRECTORY = Path(__file__).parent
CONFIG = sdk.Config(time_limit=2)
MAX_BODY_BYTES = 100_000
STATUS_BY_CODE = {
    "invalid_spec": HTTPStatus.BAD_REQUEST,
    "infeasible": HTTPStatus.UNPROCESSABLE_ENTITY,
    "search_timeout": HTTPStatus.UNPROCESSABLE_ENTITY,
}


def handle_request(environ):
    length = environ.get("CONTENT_LENGTH", "")
    if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
        raise sdk.SpecError.at("$", f"needs a Content-Length of at most {MAX_BODY_BYTES:,} bytes")
    try:
        data = json.loads(environ["wsgi.input"].read(int(length)))
    except (ValueError, RecursionError) as error:
        raise sdk.SpecError.at("$", f"is not valid JSON: {error}") from None
    # Unlike `read_spec`, `from_dict` rejects image and font paths outside `asset_directory`.
    spec = sdk.LayoutSpec.from_dict(data, asset_directory=ASSET_DIRECTORY)
    return sdk.generate(spec, config=CONFIG)


def app(environ, start_response):
    try:
        status, result = HTTPStatus.OK, handle_request(environ)
    except sdk.LayoutError as error:
        status = STATUS_BY_CODE.get(error.code, HTTPStatus.INTERNAL_SERVER_ERROR)
        result = error
    start_response(f"{status.value} {status.phrase}", [("Content-Type", "application/json")])
    return [json.dumps(result.to_dict()).encode()]


if __name__ == "__main__":
    sdk.load_model(CONFIG)
    make_server("127.0.0.1", 8000, app).serve_forever()
