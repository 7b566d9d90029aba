"""Running a pipeline in this process, for those who name no runner."""

import contextlib
import logging
from collections.abc import Iterator

import tensorflow_datasets as tfds
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner


def names_runner(config: tfds.download.DownloadConfig) -> bool:
    options = config.beam_options
    return bool(config.beam_runner or (options and options.view_as(StandardOptions).runner))


def in_process(config: tfds.download.DownloadConfig) -> tfds.download.DownloadConfig:
    # Beam's default runner downloads a program, and its default options read sys.argv.
    options = config.beam_options or PipelineOptions(flags=[])
    return config.replace(beam_runner=FnApiRunner(), beam_options=options)


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    """Lets a bad file's error out as it was raised. Beam logs its traceback and wraps it."""

    def is_news(record: logging.LogRecord) -> bool:
        return not (record.exc_info and isinstance(record.exc_info[1], ValueError | OSError))

    logger = logging.getLogger("apache_beam.runners.common")
    logger.addFilter(is_news)
    try:
        yield
    except Exception as error:
        if getattr(error, "_tagged_with_step", False) and error.__context__:
            raise error.__context__ from error.__context__.__cause__
        raise
    finally:
        logger.removeFilter(is_news)
