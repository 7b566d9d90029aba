"""How often a held-out Wikipedia article has one of its own categories among its ten best tags.

python benchmarks/tagging.py e5-natcat [--tuning]
"""

import argparse
import itertools

from natcat_tf import zoo
from natcat_tf.training.documents import all_documents, is_held_out
from natcat_tf.training.recipe import read_recipe

WORDS = 100
TABLE_1 = (
    "Israeli ambassador calls peace conference idea 'counterproductive'. A broad international "
    'peace conference that has reportedly been suggested by Egypt could be "counterproductive" '
    "and shouldn't be discussed until after ..."
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--tuning", action="store_true", help="the half to make choices on")
    parser.add_argument("--articles", type=int)
    options = parser.parse_args()

    wiki = next(data for data in read_recipe(options.model).data if data.holdout)
    articles = [
        article
        for article in all_documents(wiki)
        if is_held_out(article.text, wiki.holdout)
        and is_held_out(article.text, wiki.holdout / 2) == options.tuning
    ][: options.articles]
    model = zoo.load(options.model)
    tags = model.tag([" ".join(article.text.split()[:WORDS]) for article in articles])
    commonest = zoo.load("e5-natcat").tagger.names[:10]
    for name, guesses in ((options.model, tags), ("ten commonest", itertools.repeat(commonest))):
        hits = [
            not set(a.categories).isdisjoint(g) for a, g in zip(articles, guesses, strict=False)
        ]
        print(f"{name}: {sum(hits) / len(hits):.1%} of {len(hits)} articles")
    print("The paper's Table 1:", ", ".join(model.tag(TABLE_1)))


if __name__ == "__main__":
    main()
