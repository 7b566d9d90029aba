import pytest

from tfds_builders.natcat_dumps import wikitext


@pytest.mark.parametrize(
    ("markup", "prose"),
    [
        (
            "'''Ash''' is a [[tree]] of [[Europe|European]] [[wood]]s.",
            "Ash is a tree of European woods.",
        ),
        ("Ash.<ref name=a>{{cite|title=[[B]]}}</ref> Elm.<ref name=a/><!-- c -->", "Ash. Elm."),
        ("{{Infobox\n|a=[[b]]\n|c={{d}}\n}}\nAsh grows.", "Ash grows."),
        ("[[File:A.jpg|thumb|An [[ash]] tree.]]Ash grows.[[de:Esche]]", "Ash grows."),
        ("Ash grows.\n{| class=x\n|-\n| A cell.\n|}\nElm too.", "Ash grows.\nElm too."),
        ("Ash grows.\n\n{| class=x\n|-\n| A table that never ends.", "Ash grows."),
        (
            ":''For the band, see Ash.''\nAsh grows.\n* An item.\n== Uses ==\nIt burns.",
            "Ash grows.\nIt burns.",
        ),
        ("Ash ({{IPA|a}}; born 1950) sings.", "Ash (born 1950) sings."),
        ("Ash (Russian: {{x|a}}, pronounced {{IPA|a}}), a man.", "Ash, a man."),
        ("It is {{convert|3|to|5|km|mi}} long{{fact}}.", "It is 3 to 5 km long."),
        ("{{HMS|Ash|1911}} sank in {{nowrap|May&nbsp;1915}}.", "HMS Ash sank in May 1915."),
        ("See [https://example.org the site] [https://example.org].", "See the site."),
        ("[[CSI: Miami]] uses .NET.", "CSI: Miami uses .NET."),
        (
            "Ash.\n==See also==\nElm.\n===More===\nOak.\n==Uses==\nFuel.\n==External links==\nA.",
            "Ash.\nFuel.",
        ),
    ],
)
def test_only_prose_is_left(markup, prose):
    assert wikitext.parse(markup).text == prose


def test_categories_are_those_that_file_the_page():
    markup = (
        "[[:Category:Linked]] <!-- [[Category:Old]] --> <nowiki>[[Category:Shown]]</nowiki>\n"
        "==External links==\n[[Category:Trees|Ash]] [[category: R&amp;B]] [[Category: ]]"
    )
    assert [name.strip() for name in wikitext.parse(markup).categories] == ["Trees", "R&B"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("{{Disambiguation|geo}}", True),
        ("{{school disambiguation}}", True),
        ("{{About|x|Ash (disambiguation)}}", False),
        ("{{Disambiguation needed}}", False),
    ],
)
def test_disambiguation_pages_are_recognised(markup, expected):
    assert wikitext.parse(markup).is_disambiguation is expected
