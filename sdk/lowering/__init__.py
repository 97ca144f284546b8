"""Lowering of constraints to the few primitive types that engines and solvers read."""
