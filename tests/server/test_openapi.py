"""Requests that are generated from the OpenAPI description."""

import hypothesis
import pytest
import schemathesis
from live_server import running
from schemathesis.specs.openapi import checks

from natcat_tf.server.rest.app import create_app
from natcat_tf.server.rest.servable import Servable

CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.mark.parametrize("examples", [40, pytest.param(1_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("model", ["open_model", "fixed_model"])
def test_generated_requests_get_described_replies(model, examples, request):
    statuses = set()
    with running(create_app(Servable(request.getfixturevalue(model), "news"))) as client:
        schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
        schema.validate()
        for path in schema.raw_schema["paths"]:
            if not path.endswith(":predict"):
                client.get(path).raise_for_status()
        predict = schema["/v1/models/news:predict"]["POST"]
        modes = map(predict.as_strategy, schemathesis.GenerationMode)

        @hypothesis.settings(
            max_examples=examples,
            derandomize=True,
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(hypothesis.strategies.one_of(*modes))
        def send(case):
            reply = case.call(base_url=str(client.base_url), proxies={"http": ""})
            case.validate_response(reply, checks=CHECKS)
            statuses.add(reply.status_code)

        send()
    assert statuses == {200, 400}
