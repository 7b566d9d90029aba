"""The OpenAPI description of one served model. It names none of its labels, as it needs no key."""

from collections.abc import Mapping
from typing import Any

from natcat_tf import __version__
from natcat_tf.server.rest.signatures import DEFAULT, Output, Signature

type Schema = dict[str, Any]

EXAMPLE = {"text": "Oil tops 50 dollars a barrel", "labels": "sports\nbusiness"}
TYPES = {str: "string", float: "number", bool: "boolean"}
REFUSALS = {
    "400": "The request is malformed, or has too many rows.",
    "401": "The API key is missing or wrong.",
    "403": "The request came from another site.",
    "408": "The body came too slowly.",
    "413": "The body is too large.",
    "503": "The queue is full. Try again later.",
}


def describe(
    name: str, version: int, signatures: Mapping[str, Signature], *, needs_key: bool
) -> Schema:
    paths = {}
    for base in (f"/v1/models/{name}", f"/v1/models/{name}/versions/{version}"):
        paths[f"{base}:predict"] = {"post": _predict(signatures)}
        paths[base] = _get("The model's version and state")
        paths[f"{base}/metadata"] = _get("Each signature's inputs and outputs")
    paths["/metrics"] = _get("Metrics for Prometheus", "text/plain")
    paths["/health"] = {"get": _get("Whether it is up")["get"] | {"security": []}}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": name,
            "version": __version__,
            "description": "A natcat-tf model, behind TF Serving's REST protocol.",
        },
        "paths": paths,
        "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
        "security": [{"key": []}] if needs_key else [],
    }


def _get(summary: str, media_type: str = "application/json") -> Schema:
    responses = {"200": {"description": summary, "content": {media_type: {}}}}
    return {"get": {"summary": summary, "responses": responses | _refusals("401", "403")}}


def _predict(signatures: Mapping[str, Signature]) -> Schema:
    requests = [each for pair in signatures.items() for each in _requests(*pair)]
    replies = [each for signature in signatures.values() for each in _replies(signature)]
    example = {"instances": [{key: EXAMPLE[key] for key in signatures[DEFAULT].inputs}]}
    answered = {"description": "An answer for each row.", "content": _json({"anyOf": replies})}
    return {
        "summary": "Classify texts",
        "requestBody": {"required": True, "content": _json({"anyOf": requests}, example=example)},
        "responses": {"200": answered} | _refusals(*REFUSALS),
    }


def _requests(name: str, signature: Signature) -> list[Schema]:
    encoded = _object({"b64": {"type": "string", "format": "byte"}})
    string = {"anyOf": [{"type": "string"}, encoded]}
    column = _list(string, maxItems=signature.max_rows)
    rows = [_list(_object(dict.fromkeys(signature.inputs, string)), maxItems=signature.max_rows)]
    columns = [_object(dict.fromkeys(signature.inputs, column))]
    bare = [column] if len(signature.inputs) == 1 else []
    forms = {
        "instances": {"anyOf": [each | {"minItems": 1} for each in rows + bare]},
        "inputs": {"anyOf": columns + bare},
    }
    return [
        _object({"signature_name": {"const": name}, key: form})
        | {"required": [key] if name == DEFAULT else ["signature_name", key]}
        for key, form in forms.items()
    ]


def _replies(signature: Signature) -> list[Schema]:
    outputs = {name: _output(output) for name, output in signature.outputs.items()}
    if len(outputs) == 1:
        rows = columns = _list(*outputs.values())
    else:
        rows = _list(_object(outputs))
        columns = _object({name: _list(output) for name, output in outputs.items()})
    return [_object({"predictions": rows}), _object({"outputs": columns})]


def _output(output: Output) -> Schema:
    value = {"type": TYPES[output.kind]}
    return _list(value, minItems=output.width, maxItems=output.width) if output.width else value


def _refusals(*codes: str) -> Schema:
    content = _json(_object({"error": {"type": "string"}}))
    return {code: {"description": REFUSALS[code], "content": content} for code in codes}


def _object(properties: Schema) -> Schema:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties} | closed


def _list(items: Schema, **limits: int) -> Schema:
    return {"type": "array", "items": items, **limits}


def _json(schema: Schema, **others: Any) -> Schema:
    return {"application/json": {"schema": schema, **others}}
