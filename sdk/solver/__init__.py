"""The constraint solver: finds a feasible layout near a proposal, or proves infeasibility."""
