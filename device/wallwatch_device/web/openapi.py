"""The OpenAPI description, made from the routes themselves, so that it cannot fall behind them."""

import ast
import inspect
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib.metadata import version
from typing import Any, get_type_hints

import msgspec
from starlette.responses import Response
from starlette.routing import Route

from wallwatch_device.locale import LANGUAGES
from wallwatch_device.store.views import Json
from wallwatch_device.web import answers
from wallwatch_device.web.access import GuardedRoute, Who
from wallwatch_device.web.readers import READABLE

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_JSON = "application/json"
_MEDIA = {
    "stream": "text/event-stream",
    "csv": "text/csv",
    "html": "text/html",
    "jpg": "image/jpeg",
    "mp4": "video/mp4",
    "zip": "application/zip",
}
_WHO = {
    Who.ANYONE: "Needs no referee.",
    Who.DISPLAY: "For a referee, or with no token from the device itself.",
    Who.REFEREE: "For a referee.",
}
_SCHEMES = {
    "referee": {"type": "http", "scheme": "bearer", "description": "From pairing, or WALLWATCH_TOKEN."},
    "reader": {"type": "http", "scheme": "bearer", "description": "A read-only token."},
    "readerInAddress": {"type": "apiKey", "in": "query", "name": "token", "description": "The same token."},
}


def description(served: Sequence[Route]) -> Json:
    routes = [route for route in served if isinstance(route, GuardedRoute) and route.path.startswith("/api/")]
    kinds = [_kinds(route) for route in routes]
    every = [answers.Refusal, *(kind for each in kinds for kind in each.values())]
    (refusal, *made), parts = msgspec.json.schema_components(
        every, ref_template="#/components/schemas/{name}"
    )
    paths: dict[str, Json] = {}
    schemas = iter(made)
    for route, each in zip(routes, kinds, strict=True):
        operation = _operation(route, {use: next(schemas) for use in each}, parts)
        operation["responses"]["default"] = {
            "description": "A refusal.",
            "content": {_JSON: {"schema": refusal}},
        }
        paths.setdefault(route.path, {})[route.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "wallwatch", "version": version("wallwatch")},
        "paths": paths,
        "components": {"schemas": parts, "securitySchemes": _SCHEMES},
    }


def _operation(route: GuardedRoute, schemas: dict[str, Json], parts: dict[str, Json]) -> Json:
    query = parts[schemas["query"]["$ref"].rpartition("/")[2]] if "query" in schemas else {"properties": {}}
    in_query = query["properties"] | {"language": {"enum": list(LANGUAGES), "default": "en"}}
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"\{(\w+)\}", route.path)
    ] + [
        {"name": name, "in": "query", "required": name in query.get("required", ()), "schema": schema}
        for name, schema in in_query.items()
    ]
    scopes = [scope for scope, paths in READABLE.items() if route.method == "GET" and route.path in paths]
    security: list[Json] = [{"referee": []}, *([] if route.who is Who.REFEREE else [{}])]
    security += ({scheme: [scope]} for scope in scopes for scheme in ("reader", "readerInAddress"))
    media = _MEDIA.get(re.split("[/.]", route.path)[-1], _JSON) if route.method == "GET" else _JSON
    gives = {"schema": schemas["answer"]} if "answer" in schemas else {}
    operation = {
        "operationId": "_".join([route.method.lower(), *re.findall("[a-z]+", route.path)[2:]]),
        "description": "\n\n".join(
            filter(None, (inspect.getdoc(_unwrapped(route.handler)), _WHO[route.who]))
        ),
        "parameters": parameters,
        "security": security,
        "responses": {"200": {"description": "Done.", "content": {media: gives}}},
    }
    if "json" in schemas:
        operation["requestBody"] = {"required": True, "content": {_JSON: {"schema": schemas["json"]}}}
    elif "file" in schemas:
        operation["requestBody"] = {"content": {"application/octet-stream": {}}}
    return operation


def _kinds(route: GuardedRoute) -> dict[str, Any]:
    """The types of its `json` body, its `query` and its `answer`, and whether it takes a `file`."""
    handler = _unwrapped(route.handler)
    module = sys.modules[handler.__module__]
    functions = _functions(module.__name__)
    own = next(each for each in functions if each.lineno == handler.__code__.co_firstlineno)
    kinds = {use: eval(kind, vars(module)) for use, kind in _read_by(own, functions, set())}
    answer = answers.BY_PATH.get(route.path) if route.method == "GET" else None
    answer = answer or get_type_hints(handler).get("return")
    return kinds | ({} if answer in (None, type(None), object, Response) else {"answer": answer})


def _read_by(function: _Function, others: list[_Function], seen: set[str]) -> Iterator[tuple[str, str]]:
    """A handler, or its helper, names its types as it reads them: `call.json(…)` and `call.query(…)`."""
    for node in ast.walk(function):
        match node:
            case ast.Call(ast.Attribute(ast.Name("call"), "json" | "query" as use), [kind]):
                yield use, ast.unparse(kind)
            case ast.Attribute(ast.Name("call"), "body") | ast.Call(ast.Name("chunks")):
                yield "file", "bytes"
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("self"), name), [ast.Name("call"), *_]):
                helpers = [other for other in others if getattr(other, "name", None) == name]
                for helper in () if name in seen else helpers:
                    yield from _read_by(helper, others, seen | {name})


@cache
def _functions(module: str) -> list[_Function]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return [node for node in ast.walk(tree) if isinstance(node, _Function)]


def _unwrapped(handler: Callable[..., object]) -> Callable[..., object]:
    return handler.func if isinstance(handler, partial) else handler
