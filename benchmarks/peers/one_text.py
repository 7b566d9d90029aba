"""What `natcat classify TEXT -l LABEL ...` does, with sentence-transformers.

python -m benchmarks.peers.one_text MODEL TEXT LABEL ...
"""

import sys

if __name__ == "__main__":
    from sentence_transformers import SentenceTransformer

    model, text, *labels = sys.argv[1:]
    vectors = SentenceTransformer(model).encode(
        [text, *labels], prompt="query: ", normalize_embeddings=True
    )
    print(labels[(vectors[1:] @ vectors[0]).argmax()])
