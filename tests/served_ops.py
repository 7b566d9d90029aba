"""Holds an export to the operations that the newest TF Serving knows."""

from pathlib import Path

from tensorflow.core.protobuf import saved_model_pb2

LINES = (Path(__file__).parent / "export/serving_ops.txt").read_text().splitlines()
KNOWN = {name: set(attributes) for name, *attributes in map(str.split, LINES)}


def unknown_to_the_server(version):
    """The operations, and their attributes, that would keep it from loading this export."""
    content = (version / "saved_model.pb").read_bytes()
    graph = saved_model_pb2.SavedModel.FromString(content).meta_graphs[0].graph_def
    nodes = [*graph.node, *(node for f in graph.library.function for node in f.node_def)]
    return sorted(
        {node.op for node in nodes if node.op not in KNOWN}
        | {
            f"{node.op}.{name}"
            for node in nodes
            for name in node.attr
            if not name.startswith("_") and name not in KNOWN.get(node.op, node.attr)
        }
    )
