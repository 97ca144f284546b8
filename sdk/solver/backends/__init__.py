"""The solver back ends: HiGHS for linear programs, and CP-SAT for integer search."""
