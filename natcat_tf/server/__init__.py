"""The web servers: `rest/` answers programs, and `ui/` is a page for people."""

from natcat_tf.system.extras import require

require("httptools", "server")
require("prometheus_client", "server")
require("python_multipart", "server")
require("starlette", "server")
require("uvicorn", "server")
