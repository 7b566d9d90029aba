from setuptools import find_packages, setup

setup(
    name="natcat-tf",
    version="0.1.0",
    packages=find_packages(include=["natcat_tf*", "tfds_builders*"]),
    entry_points={"console_scripts": ["natcat = natcat_tf.cli.main:main"]},
)
