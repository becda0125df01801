"""Slots, keyed targets and p-values: what makes a mark proof. Imports no JAX."""
