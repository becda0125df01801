"""The meters' default models, apart from the meters so that naming them imports nothing."""

SMALL_SBERT = "sentence-transformers/all-MiniLM-L6-v2"
SMALL_NLI = "cross-encoder/nli-MiniLM2-L6-H768"
