import pytest

from tfds_builders.natcat_dumps import sql
from tfds_builders.sources import MalformedFileError

HEAD = b"-- MariaDB dump 10\nCREATE TABLE `t` (\n  `id` int,\n  `key` blob,\n  `name` blob\n);\n"
TAIL = b"-- Dump completed\n"
ROWS = [b"(1,'\xff\\0','Rock_\\'n\\'_(roll),(x);')", b"(2,NULL,'Z\xc3\xbcrich\\\\')"]
MANY_TO_A_LINE = HEAD + b"INSERT INTO `t` VALUES " + b",".join(ROWS) + b";\n" + TAIL
ONE_TO_A_LINE = HEAD + b"INSERT INTO `t` VALUES\n" + b",\n".join(ROWS) + b";\n" + TAIL


def read(tmp_path, content, columns=("name", "id")):
    (tmp_path / "t.sql").write_bytes(content)
    return list(sql.read_rows(str(tmp_path / "t.sql"), columns))


@pytest.mark.parametrize("dump", [MANY_TO_A_LINE, ONE_TO_A_LINE], ids=["many", "one"])
class TestLayouts:
    @pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
    def test_columns_are_read_by_name(self, tmp_path, dump, line_end):
        rows = read(tmp_path, dump.replace(b"\n", line_end))
        assert rows == [("Rock_'n'_(roll),(x);", "1"), ("Zürich\\", "2")]

    def test_a_cut_anywhere_is_refused(self, tmp_path, dump):
        for length in range(len(dump) - 1):
            with pytest.raises(MalformedFileError, match=r"t\.sql"):
                read(tmp_path, dump[:length])


def test_missing_column_is_named(tmp_path):
    with pytest.raises(MalformedFileError, match="cl_to"):
        read(tmp_path, MANY_TO_A_LINE, ["cl_to"])
