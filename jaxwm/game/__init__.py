"""The paper's game: players, objectives and Algorithm 1."""
