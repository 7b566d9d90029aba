"""ONNX and OpenVINO copies of a sentence-transformers model, made as its manual advises."""

import shutil
from pathlib import Path

import sentence_transformers
from sentence_transformers import SentenceTransformer

from benchmarks.checkpoints import E5_PROMPT, snapshot
from benchmarks.places import converted_folder
from benchmarks.systems import System
from benchmarks.workload import read_workload

FILES = {
    ("onnx", False): "onnx/model_O3.onnx",
    ("onnx", True): "onnx/model_int8.onnx",
    ("openvino", False): "openvino/openvino_model.xml",
    ("openvino", True): "openvino/openvino_model_int8.xml",
}


def converted(system: System) -> tuple[Path, str]:
    """The model's folder, and the file in it to run."""
    folder = converted_folder(system)
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        model = SentenceTransformer(str(snapshot(system.model)), backend=system.backend)
        model.save_pretrained(str(partial))
        finish = _finish_onnx if system.backend == "onnx" else _finish_openvino
        finish(model, partial)
        partial.rename(folder)
    return folder, FILES[system.backend, system.precision == "int8"]


def _finish_onnx(model: SentenceTransformer, folder: Path) -> None:
    sentence_transformers.export_optimized_onnx_model(model, "O3", str(folder))
    sentence_transformers.export_dynamic_quantized_onnx_model(
        model, "avx512_vnni", str(folder), file_suffix="int8"
    )


def _finish_openvino(model: SentenceTransformer, folder: Path) -> None:
    """What `export_static_quantized_openvino_model` does, with texts that need no download."""
    import nncf
    import openvino

    examples = [
        dict(model.tokenizer([E5_PROMPT + text], return_tensors="np"))
        for text in read_workload().calibration
    ]
    quantized = nncf.quantize(
        openvino.Core().read_model(folder / FILES["openvino", False]),
        nncf.Dataset(examples),
        model_type=nncf.ModelType.TRANSFORMER,
        subset_size=len(examples),
        advanced_parameters=nncf.AdvancedQuantizationParameters(
            overflow_fix=nncf.OverflowFix.DISABLE
        ),
    )
    openvino.save_model(quantized, folder / FILES["openvino", True], compress_to_fp16=False)
