"""Times the zoo's models against their peers. Start at `make bench`, or `benchmarks.run`."""

import os

# The peers report usage to their makers unless told otherwise before their first import.
os.environ.update(
    HF_HUB_DISABLE_TELEMETRY="1",
    NNCF_CI="1",
    OPENVINO_TELEMETRY_OPTOUT="1",
    ORT_DISABLE_TELEMETRY="1",
)
