"""The bodies of TF Serving's REST protocol."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from natcat_tf.server.rest.signatures import DEFAULT, Answer, Output, Row, Signature

DTYPES = {str: "DT_STRING", float: "DT_FLOAT", bool: "DT_BOOL"}
_JSON_NAMES = {list: "a list", dict: "an object", bool: "true or false", type(None): "null"}


class PredictRequest(NamedTuple):
    signature: Signature
    rows: list[Row]
    in_columns: bool

    def reply(self, answers: Sequence[Answer]) -> dict[str, Any]:
        """A signature's only output goes without its name."""
        first, *others = names = list(self.signature.outputs)
        if not others:
            values = [answer[first] for answer in answers]
            return {"outputs" if self.in_columns else "predictions": values}
        if self.in_columns:
            return {"outputs": {name: [answer[name] for answer in answers] for name in names}}
        return {"predictions": answers}


def parse_request(body: Any, signatures: Mapping[str, Signature]) -> PredictRequest:
    """Raises ValueError. No message quotes a text."""
    if not isinstance(body, dict):
        raise ValueError(f"Expected a JSON object. Received {_kind(body)}.")
    if not isinstance(name := body.get("signature_name", ""), str):
        raise ValueError(f"Expected 'signature_name' to be a string. Received {_kind(name)}.")
    if not (signature := signatures.get(name or DEFAULT)):
        raise ValueError(f'Serving signature name: "{name:.100}" not found in signature def')
    if "instances" in body and "inputs" in body:
        raise ValueError("Expected only one of 'inputs' and 'instances'. Received both.")
    if "instances" in body:
        return PredictRequest(signature, _from_rows(body["instances"], signature), False)
    if "inputs" in body:
        return PredictRequest(signature, _from_columns(body["inputs"], signature), True)
    raise ValueError("Missing 'inputs' or 'instances' key")


def status(version: int) -> dict[str, Any]:
    fine = {"error_code": "OK", "error_message": ""}
    return {
        "model_version_status": [{"version": str(version), "state": "AVAILABLE", "status": fine}]
    }


def metadata(name: str, version: int, signatures: Mapping[str, Signature]) -> dict[str, Any]:
    described = {
        key: {
            "inputs": {each: _tensor(f"{key}_{each}", Output(str)) for each in signature.inputs},
            "outputs": {each: _tensor(each, output) for each, output in signature.outputs.items()},
            "method_name": "tensorflow/serving/predict",
        }
        for key, signature in signatures.items()
    }
    return {
        "model_spec": {"name": name, "signature_name": "", "version": str(version)},
        "metadata": {"signature_def": {"signature_def": described}},
    }


def _tensor(name: str, output: Output) -> dict[str, Any]:
    sizes = [-1, output.width] if output.width else [-1]
    shape = {"dim": [{"size": str(size), "name": ""} for size in sizes], "unknown_rank": False}
    return {"dtype": DTYPES[output.kind], "tensor_shape": shape, "name": f"{name}:0"}


def _from_rows(instances: Any, signature: Signature) -> list[Row]:
    if not _listed(instances, "instances", signature):
        raise ValueError("No values in 'instances' array")
    named = _is_named(instances[0])
    rows = []
    for place, instance in enumerate(instances):
        where = f"instances[{place}]"
        if not named:
            instance = {signature.inputs[0]: instance}
        if not _is_named(instance) or instance.keys() != set(signature.inputs):
            raise ValueError(f"Expected {where} to be an object with only {_keys(signature)}.")
        rows.append({key: _string(instance[key], key, where) for key in signature.inputs})
    return rows


def _from_columns(inputs: Any, signature: Signature) -> list[Row]:
    if not _is_named(inputs):
        inputs = {signature.inputs[0]: inputs}
    if not inputs.keys() >= set(signature.inputs):
        raise ValueError(f"Expected 'inputs' to be an object with {_keys(signature)}.")
    columns = {key: _listed(inputs[key], key, signature) for key in signature.inputs}
    if len({len(column) for column in columns.values()}) > 1:
        raise ValueError("Expected 'labels' to have one string for each text.")
    return [
        {key: _string(column[place], key, f"row {place}") for key, column in columns.items()}
        for place in range(len(columns["text"]))
    ]


def _listed(values: Any, name: str, signature: Signature) -> list[Any]:
    if not isinstance(values, list):
        raise ValueError(f"Expected {name!r} to be a list. Received {_kind(values)}.")
    if len(values) > signature.max_rows:
        raise ValueError(f"Expected at most {signature.max_rows:,} rows. Received {len(values):,}.")
    return values


def _string(value: Any, key: str, where: str) -> str:
    match value:
        case str():
            return value
        case {"b64": str(encoded), **others} if not others:
            try:
                decoded = base64.b64decode(encoded + "==")  # Padding is optional.
            except ValueError:
                raise ValueError(f"Expected {key!r} of {where} to be valid base64.") from None
            return decoded.decode(errors="replace")
    form = "one string, with a label on each line" if key == "labels" else "a string"
    raise ValueError(f"Expected {key!r} of {where} to be {form}. Received {_kind(value)}.")


def _is_named(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() != {"b64"}


def _keys(signature: Signature) -> str:
    return " and ".join(map(repr, signature.inputs))


def _kind(value: Any) -> str:
    return "a string" if isinstance(value, str) else _JSON_NAMES.get(type(value), "a number")
