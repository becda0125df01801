"""The keyed scheme: swaps between interchangeable words, checked by a masked language model.

Nothing here imports JAX until a model is asked for, so that verifying starts quickly.
"""
