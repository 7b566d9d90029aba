import re
from pathlib import Path

from setuptools import find_namespace_packages, setup

REQUIRED = [
    "tensorflow>=2.22",
    "tensorflow-text>=2.22; platform_system != 'Windows'",  # It has no build there.
    "keras>=3.16",
    "keras-hub>=0.34.1",
    "keras-nlp>=0.34.1",
    "tokenizers>=1.0.1",
    "numpy>=2.5,<2.6",  # TensorFlow 2.22 fails to import on 2.6.
    "tensorflow-datasets>=4.9.10",
    "importlib-resources>=7",  # TFDS imports it without declaring it.
    "absl-py>=2.5",
    "ai-edge-litert>=2.5.1",
    "cachetools>=8",
    "chardet>=7.9",
    "click>=8.5",
    "defusedxml>=0.7.1",  # With it, openpyxl refuses XML bombs.
    "etils>=1.15",
    "filelock>=4.7",
    "html-text>=0.7.1",
    "huggingface-hub>=2.10",
    "lxml>=6.2",
    "msgspec>=0.23",
    "nltk>=3.10",
    "openpyxl>=3.1.5",
    "platformdirs>=4.16",
    "protobuf>=7",
    "psutil>=7",
    "py3langid>=0.4",
    "pyarrow>=26",
    "requests>=2.34",
    "safetensors>=0.8",
    "scikit-learn>=1.10",
    "scipy>=1.18",
    "sentencepiece>=0.2.3",
    "tabulate>=0.10",
    "threadpoolctl>=3.8",
    "tqdm>=4.70",
    "wrapt>=2.5",
    "xopen>=2.1",
]

BEAM = "apache-beam>=2.79"
SPACY = "spacy>=3.8.21"
EVALUATION = ["jinja2>=3.1.6"]
FEATURES = {
    "beam": [BEAM],
    "dumps": [BEAM, "mwparserfromhell>=0.7.2", "py7zr>=1.1", SPACY],
    "evaluation": EVALUATION,
    "senses": [*EVALUATION, SPACY, "pooch>=1.9"],
    "server": [
        "httptools>=0.9",
        "prometheus-client>=0.27",
        "python-multipart>=0.0.38",
        "starlette>=1.11",
        "uvicorn>=0.59",
    ],
    "training": [*EVALUATION, "tensorboard>=2.22"],
}
EXTRAS = FEATURES | {
    "all": sorted({requirement for extra in FEATURES.values() for requirement in extra}),
    "gpu": ["tensorflow[and-cuda]>=2.22; platform_system == 'Linux'"],
    "dev": [
        "dill",  # TFDS's test cases import it.
        "httpx",
        "hypothesis",
        "mypy",
        "pandas",
        "playwright",
        "polars",
        "pytest",
        "pytest-xdist",
        "pyyaml",
        "ruff",
        "schemathesis",
        "setuptools>=77",
        "tensorflow-serving-api",
        "uv",
    ],
}

SHIPPED = "natcat_tf.zoo.shipped"  # Where the zoo/ folder is installed.

if __name__ == "__main__":
    packages = find_namespace_packages(
        include=["natcat_tf*", "tfds_builders*"], exclude=["*.__pycache__"]
    )
    setup(
        name="natcat-tf",
        version=re.findall('__version__ = "(.+)"', Path("natcat_tf/__init__.py").read_text())[0],
        description="Sort text into any labels you name, with no training data.",
        license_expression="Apache-2.0",
        python_requires="==3.14.*",  # TensorFlow and LiteRT have no build for 3.15.
        install_requires=REQUIRED,
        extras_require=EXTRAS,
        packages=packages + [SHIPPED] * Path("zoo").is_dir(),
        package_dir={SHIPPED: "zoo"},
        package_data={"": ["*"], SHIPPED: ["**/*"]},
        entry_points={"console_scripts": ["natcat = natcat_tf.cli.main:main"]},
    )
