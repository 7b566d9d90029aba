import re
from pathlib import Path

from setuptools import find_namespace_packages, setup

REQUIRED = [
    # The newest releases of these do not work together, and TF Serving stops at 2.21.
    "tensorflow>=2.21,<2.22",
    "tensorflow-text>=2.21,<2.22",
    "keras>=3.15,<3.16",
    "keras-hub>=0.32,<0.33",
    "keras-nlp>=0.32,<0.33",
    "tokenizers>=0.23,<1",
    "numpy>=2.4,<2.5",
    "tensorflow-datasets>=4.9.10,<4.10",
    "importlib-resources>=7",  # TFDS imports it without declaring it.
    "absl-py>=2.5",
    "ai-edge-litert>=2.5.1,<3",
    "cachetools>=8",
    "chardet>=7.8,<8",
    "click>=8.5,<9",
    "defusedxml>=0.7.1",  # With it, openpyxl refuses XML bombs.
    "etils>=1.15",
    "filelock>=4.7",
    "huggingface-hub>=2.9,<3",
    "msgspec>=0.23",
    "nltk>=3.10,<4",
    "openpyxl>=3.1.5,<3.2",
    "platformdirs>=4.16",
    "protobuf>=7",
    "psutil>=7",
    "pyarrow>=26",
    "requests>=2.34",
    "safetensors>=0.8",
    "scipy>=1.17",
    "tabulate>=0.10",
    "threadpoolctl>=3.6",
    "tqdm>=4.70",
    "wrapt>=2.5",
    "xopen>=2.1,<3",
]

BEAM = "apache-beam>=2.79,<3"
SKLEARN = "scikit-learn>=1.9,<2"
SPACY = "spacy>=3.8.21,<3.9"  # en_core_web_sm is built for one minor release.
EVALUATION = [SKLEARN, "jinja2>=3.1.6"]
FEATURES = {
    "beam": [BEAM],
    "dumps": [
        BEAM,
        "backports.zstd>=1.9",
        "lxml>=6.2",
        "mwparserfromhell>=0.7.2",
        "py7zr>=1.1",
        SPACY,
    ],
    "evaluation": EVALUATION,
    "senses": [*EVALUATION, SPACY, "pooch>=1.9,<2"],
    "sklearn": [SKLEARN],
    "training": [*EVALUATION, "tensorboard>=2.22"],
}
EXTRAS = FEATURES | {
    "all": sorted({requirement for extra in FEATURES.values() for requirement in extra}),
    "gpu": ["tensorflow[and-cuda]>=2.21,<2.22; platform_system == 'Linux'"],
    "dev": [
        "dill",  # TFDS's test cases import it.
        "hypothesis",
        "mypy",
        "pandas",
        "pytest",
        "pyyaml",
        "ruff",
        "setuptools>=77",
        "tensorflow-serving-api>=2.21,<2.22",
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
        python_requires=">=3.11,<3.14",
        install_requires=REQUIRED,
        extras_require=EXTRAS,
        packages=packages + [SHIPPED] * Path("zoo").is_dir(),
        package_dir={SHIPPED: "zoo"},
        package_data={"": ["*"], SHIPPED: ["**/*"]},
        entry_points={"console_scripts": ["natcat = natcat_tf.cli.main:main"]},
    )
