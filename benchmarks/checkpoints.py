"""The public checkpoints that the peers run, pinned by commit."""

from pathlib import Path

from huggingface_hub import snapshot_download

BART = "facebook/bart-large-mnli"
DEBERTA = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
E5_SMALL = "intfloat/e5-small-v2"
E5_BASE = "intfloat/e5-base-v2"
ROBERTA = "FacebookAI/roberta-base"
E5_PROMPT = "query: "
REVISIONS = {
    BART: "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce",
    DEBERTA: "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    E5_SMALL: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    E5_BASE: "f52bf8ec8c7124536f0efb74aca902b2995e5bcd",
    ROBERTA: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
}


def snapshot(repository: str) -> Path:
    """Its folder. Once it is there no request is made, so none is timed."""
    options: dict = {
        "revision": REVISIONS[repository],
        "allow_patterns": ["*.json", "*.txt", "model.safetensors", "spm.model"],
        "ignore_patterns": ["onnx/*", "openvino/*"],
    }
    try:
        folder = Path(snapshot_download(repository, local_files_only=True, **options))
        if all((folder / name).exists() for name in ("model.safetensors", "tokenizer_config.json")):
            return folder
    except FileNotFoundError:
        pass
    return Path(snapshot_download(repository, **options))
