"""sentence-transformers: the cosine of a text's vector and each label's."""

from typing import Any

import torch
from sentence_transformers import SentenceTransformer

from benchmarks.checkpoints import E5_PROMPT, snapshot
from benchmarks.peers.converting import converted
from benchmarks.runner import Runner, Score
from benchmarks.systems import System


class Embedder(Runner):
    batch_sizes = (4, 8, 16, 32)

    def __init__(self, system: System) -> None:
        options: dict[str, Any]
        if system.backend == "pytorch":
            self.folder = snapshot(system.model)
            options = {"dtype": getattr(torch, system.precision)}
        else:
            self.folder, file = converted(system)
            options = {"file_name": file}
        if system.backend == "onnx":
            options["provider"] = "CPUExecutionProvider"
        # Left alone, OpenVINO computes in bfloat16 wherever the processor has it.
        if system.backend == "openvino" and system.precision != "int8":
            hint = {"float32": "f32", "bfloat16": "bf16"}[system.precision]
            options["ov_config"] = {"INFERENCE_PRECISION_HINT": hint}
        backend: Any = system.backend.removeprefix("py")
        self.model = SentenceTransformer(
            str(self.folder), backend=backend, device="cpu", model_kwargs=options
        )
        self.compiles_shapes = system.backend == "openvino"
        if system.backend != "pytorch":
            # PyTorch only pools here, and its idle threads would spin on the back end's cores.
            torch.set_num_threads(1)

    def scorer(self, labels: list[str], multi_label: bool = False) -> Score:
        vectors = self._encode(labels, 128).T
        return lambda texts: (self._encode(texts, self.batch_size) @ vectors).numpy()

    def tokens(self, text: str, labels: list[str]) -> int:
        return len(self.model.tokenizer.encode(E5_PROMPT + text))

    def _encode(self, texts: list[str], batch_size: int) -> torch.Tensor:
        # It sorts the texts by length itself.
        vectors = self.model.encode(
            texts, prompt=E5_PROMPT, batch_size=batch_size, convert_to_tensor=True
        )
        return torch.nn.functional.normalize(vectors.float())
